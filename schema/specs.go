package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// Target is the kind of declaration that a directive goes on.
type Target string

// The targets.
const (
	OnStruct    Target = "struct"
	OnInterface Target = "interface"
	OnPackage   Target = "package clause"
	OnFunction  Target = "function"
	OnImport    Target = "import line"
	OnLine      Target = "line of code"
)

// DirectiveSpec describes a //net: directive.
type DirectiveSpec struct {
	// Name is the word after //net:.
	Name   string
	Target Target
	// Help is the description that netgen --help and the manual show.
	Help string
	Args []KeySpec
	// Text is a placeholder such as "REASON", for a directive that takes free text in place of arguments.
	Text string
}

// KeySpec describes an argument of a directive, or a key of a net tag.
type KeySpec struct {
	Name string
	// Value is a placeholder for the value, such as "N". It is empty for a flag or a choice.
	Value string
	// Choices lists the allowed values, with the default first. It is nil unless the key is a choice.
	Choices []string
	// Help is the description that netgen --help and the manual show.
	Help string
	// Needs describes the kind of value that a tag key applies to. It is quoted in the error for a key on a field
	// that has no such value.
	Needs string
}

// Usage returns the key as it is written, such as "rate=N".
func (k KeySpec) Usage() string {
	switch {
	case k.Choices != nil:
		return k.Name + "=" + strings.Join(k.Choices, "|")
	case k.Value != "":
		return k.Name + "=" + k.Value
	default:
		return k.Name
	}
}

// Directives returns every directive. Parsing, help and the reference page all read this table.
func Directives() []DirectiveSpec {
	const rpcHelp = "Makes the struct a message, a request or a per-tick command. Implies sync."
	return []DirectiveSpec{
		{Name: "sync", Target: OnStruct, Help: "Gives the struct a layout and a codec."},
		{Name: "channel", Target: OnStruct, Help: "Replicates the struct on entities. Implies sync.", Args: []KeySpec{
			{
				Name:  "name",
				Value: "NAME",
				Help:  "Its name in the protocol, in any letter case. The default is the type's.",
			},
			{Name: "ownership", Choices: choiceNames(protocol.OwnershipObserver), Help: "Who may write it."},
			{
				Name:    "prediction",
				Choices: choiceNames(protocol.PredictionReconcile),
				Help:    "What a client shows between snapshots.",
			},
			{
				Name:    "priority",
				Choices: choiceNames(protocol.PriorityBackground),
				Help:    "Its share of a tight byte budget.",
			},
			{
				Name:  "interval",
				Value: "DURATION",
				Help:  "The least time between two changes, such as 250ms. The default is every snapshot.",
			},
			{Name: "reliable", Help: "Sends changes in order on the stream."},
			{Name: "filtered", Help: "Hides it until a rule shows it."},
			{Name: "relative", Help: "Says that a child's values are relative to its parent. It needs a prediction."},
		}},
		{Name: "rpc", Target: OnStruct, Help: rpcHelp, Args: []KeySpec{
			{Name: "to", Choices: []string{"server", "clients"}, Help: "Who handles it."},
			{Name: "reply", Value: "TYPE", Help: "Makes it a request with one reply of this struct type."},
			{Name: "stream", Value: "TYPE", Help: "Makes it a request with any number of replies."},
			{Name: "unreliable", Help: "Sends it once, in a datagram."},
			{Name: "rate", Value: "N", Help: "The most calls a second from one client."},
			{Name: "command", Help: "Makes it a player's input, sent every tick."},
			{Name: "relay", Help: "Passes a command on to the other players who predict the entity."},
			{Name: "fields", Value: "N", Help: "Fails generation unless a command has this many leaves."},
		}},
		{Name: "union", Target: OnInterface, Text: "STRUCTS", Help: "Lists the structs that the interface may hold."},
		{Name: "convert", Target: OnFunction, Help: "Sends the parameter's type as the result's type.", Args: []KeySpec{
			{Name: "back", Value: "FUNC", Help: "The function that converts back, and may refuse a value."},
		}},
		{Name: "layer", Target: OnPackage, Help: "Says which layer the package is in, for vet.", Args: []KeySpec{
			{Name: "gameplay", Help: "May not import networking."},
			{Name: "contracts", Help: "May import neither networking nor gameplay."},
			{Name: "adapter", Help: "May import anything."},
		}},
		{
			Name:   "predicted",
			Target: OnFunction,
			Help:   "Has vet check that the function gives the same result when it is replayed.",
		},
		{Name: "debt", Target: OnImport, Text: "REASON", Help: "Excuses one import from the layering rules."},
		{
			Name:   "allow",
			Target: OnLine,
			Text:   "predicted REASON",
			Help:   "Excuses one finding of the predicted analyzer.",
		},
	}
}

// Tags returns every key of the net struct tag.
func Tags() []KeySpec {
	return []KeySpec{
		{Name: "-", Help: "Keeps the field local."},
		{
			Name:  "step",
			Value: "X",
			Needs: "a float (integers always travel exactly)",
			Help:  "Rounds a float to a grid that contains 0.",
		},
		{
			Name:  "min",
			Value: "X",
			Needs: "a number that is not an enum",
			Help:  "The lowest value of a float or an integer.",
		},
		{
			Name:  "max",
			Value: "X",
			Needs: "a number that is neither an angle nor an enum",
			Help:  "The highest value of a float or an integer.",
		},
		{
			Name:  "angle",
			Value: "P",
			Needs: "a float",
			Help:  "Wraps a float into [min, min+P); min is 0 unless given. Changes take the short way round.",
		},
		{
			Name:  "quat",
			Needs: "a struct of floats X, Y, Z and W, an array of four floats, or a struct of W and a three-float V",
			Help:  "A unit quaternion: fields X, Y, Z and W, an array in that order, or fields W and V.",
		},
		{
			Name:  "bits",
			Value: "N",
			Needs: "a quat",
			Help: fmt.Sprintf("Bits for each component of a quat, %d to %d. The default is %d.", minQuatBits,
				maxQuatBits, defaultQuatBits),
		},
		{
			Name:  "smooth",
			Needs: "a quat or a float with a step, outside any slice, map, pointer or union",
			Help:  "Says that a quat or a float with a step moves steadily, which makes its changes smaller.",
		},
		{
			Name:  "enum",
			Needs: "a named integer or string type that has declared constants",
			Help:  "Only the type's declared constants are valid.",
		},
		{Name: "nonzero", Needs: "a field that travels", Help: "Validate refuses the zero value."},
		{
			Name:  "len",
			Value: "N",
			Needs: "a string, slice, map or custom value",
			Help:  fmt.Sprintf("The most bytes or elements in the outermost container. The default is %d.", defaultLen),
		},
		{
			Name:  "inline",
			Needs: "a string or a slice",
			Help:  "Stores a short string or slice in lanes, so that it can be predicted. It needs len.",
		},
		{Name: "owner", Needs: "a field that travels", Help: "Sends the field to the entity's owner only."},
		{Name: "snap", Needs: "a field that travels", Help: "Never interpolates the field."},
		{
			Name:  "custom",
			Needs: "a type with MarshalBinary and UnmarshalBinary methods",
			Help:  "Sends the bytes of the type's MarshalBinary. time.Time needs no tag.",
		},
	}
}

// choiceNames returns the names of the values of an enum, from zero to last.
func choiceNames[T interface {
	~uint8
	fmt.Stringer
}](last T) []string {
	var names []string
	for v := range last + 1 {
		names = append(names, v.String())
	}
	return names
}

// checkKey parses item, which is "name" or "name=value", and checks it against specs. noun is what an
// error calls the item, such as "argument".
func checkKey(specs []KeySpec, item, noun string) (spec KeySpec, value string, err error) {
	name, value, hasValue := strings.Cut(item, "=")
	name = strings.TrimSpace(name)
	value = strings.TrimSpace(value)
	at := slices.IndexFunc(specs, func(k KeySpec) bool { return k.Name == name })
	if at < 0 {
		var names []string
		for _, k := range specs {
			names = append(names, k.Name)
		}
		return spec, "", unknown(fmt.Sprintf("%s %q", noun, name), name, names)
	}
	spec = specs[at]
	takesValue := spec.Value != "" || spec.Choices != nil
	switch {
	case takesValue && value == "":
		err = fmt.Errorf("%s needs a value: write %s", name, spec.Usage())
	case !takesValue && hasValue:
		err = fmt.Errorf("%s takes no value: write it alone", name)
	case spec.Choices != nil && !slices.Contains(spec.Choices, value):
		err = unknown(fmt.Sprintf("%s %q", name, value), value, spec.Choices)
	}
	return spec, value, err
}
