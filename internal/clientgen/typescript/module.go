package typescript

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/internal/clientgen"
	"github.com/netgen-go/netgen/internal/layout/model"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// module writes the TypeScript module of one Go package.
type module struct {
	pkg *model.Package
	// runtime is the path of the runtime's folder from the module.
	runtime  string
	fileName string
	// scope holds the names that the module declares.
	scope clientgen.Scope
	types *clientgen.Catalogue
	// descriptors lists the names of the exported codecs, channels, commands and RPCs.
	descriptors []string
	// imports has the names that are imported from each file of the runtime's folder named world.
	imports  map[string][]string
	problems []clientgen.Problem
}

func newModule(pkg *model.Package, runtime string) *module {
	m := &module{pkg: pkg, runtime: runtime, scope: clientgen.Scope{}, imports: map[string][]string{}}
	m.scope["Protocol"] = pkg.HasProtocol()
	for _, s := range pkg.Structs {
		m.descriptors = append(m.descriptors, s.Name+"Codec")
		m.descriptors = append(m.descriptors, memberNames(s)...)
	}
	for _, name := range m.descriptors {
		m.scope[name] = true
	}
	m.types = clientgen.NewCatalogue(pkg, clientgen.Language{LeafType: leafType, Escape: escape}, m.scope)
	return m
}

// memberNames returns the names of what a struct adds to the protocol, in the order of the Go generator.
func memberNames(s *model.Struct) (names []string) {
	if s.Channel != nil {
		names = append(names, s.Name+"Channel")
	}
	if s.Command != nil {
		names = append(names, s.Name+"Command")
	}
	if s.RPC != nil {
		names = append(names, s.Name+"RPC")
	}
	return names
}

// source returns the module's text. It may be called only once.
func (m *module) source() []byte {
	var declarations, members []string
	for _, declaration := range m.types.Declarations {
		declarations = append(declarations, m.declareType(declaration))
	}
	for _, s := range m.pkg.Structs {
		declarations = append(declarations, m.declareLayout(s))
	}
	for _, s := range m.pkg.Structs {
		declarations = append(declarations, m.declareDescriptors(s)...)
		members = append(members, memberNames(s)...)
	}
	if m.pkg.HasProtocol() {
		declarations = append(declarations, m.declareProtocol(members))
	}

	imports := []string{"import * as $ from " + quote(m.runtime+"/wire/index.ts") + ";"}
	for _, file := range slices.Sorted(maps.Keys(m.imports)) {
		names := object(slices.Compact(slices.Sorted(slices.Values(m.imports[file])))...)
		imports = append(imports, "import "+names+" from "+quote(m.runtime+"/world/"+file)+";")
	}
	top := []string{Header, "// This module mirrors the Go package " + m.pkg.Path + ".", strings.Join(imports, "\n")}
	return []byte(strings.Join(append(top, declarations...), "\n\n") + "\n")
}

// use imports a name from a file of the runtime's folder named world, and returns the name that it has in the module.
func (m *module) use(file, name string) string {
	m.imports[file] = append(m.imports[file], name+" as $"+name)
	return "$" + name
}

func layoutName(structName string) string { return "$" + structName + "Layout" }

// structType returns the TypeScript name of one of the package's structs.
func (m *module) structType(name string) string {
	index := slices.IndexFunc(m.pkg.Structs, func(s *model.Struct) bool { return s.Name == name })
	return m.typeOf(clientgen.NamedRoot(m.pkg.Structs[index]))
}

// construct declares an exported constant that is a new instance of a class.
func construct(name, comment, class, typeArguments string, args ...string) string {
	value := pure + call("new "+class+"<"+typeArguments+">", args...)
	return documented(comment, "export const "+name+" = "+value+";")
}

func (m *module) declareDescriptors(s *model.Struct) []string {
	args := []string{layoutName(s.Name)}
	base := m.literal(clientgen.NamedRoot(s), sendableZero)
	if base != m.literal(clientgen.NamedRoot(s), goZero) {
		args = append(args, thunk(base))
	}
	comment := "Encodes and decodes " + s.Name + " outside a match."
	declarations := []string{construct(s.Name+"Codec", comment, "$.Codec", m.structType(s.Name), args...)}
	if s.Channel != nil {
		declarations = append(declarations, m.declareChannel(s))
	}
	if s.Command != nil {
		declarations = append(declarations, m.declareCommand(s))
	}
	if s.RPC != nil {
		declarations = append(declarations, m.declareRPC(s))
	}
	return declarations
}

func (m *module) declareChannel(s *model.Struct) string {
	policy := s.Channel.Policy
	spec := []string{"name: " + quote(s.Channel.Name), "layout: " + layoutName(s.Name)}
	if policy.Ownership != protocol.OwnershipServer {
		spec = append(spec, "ownership: "+quote(policy.Ownership.String()))
	}
	if policy.Prediction != protocol.PredictionNone {
		spec = append(spec, "prediction: "+quote(policy.Prediction.String()))
	}
	spec = withFlag(spec, "onStream", policy.OnStream())
	if policy.Interval > 0 {
		spec = append(spec, "intervalSeconds: "+float(policy.Interval.Seconds()))
	}
	spec = withFlag(spec, "relative", policy.Relative)
	comment := fmt.Sprintf("Replicates %s as the channel %q.", s.Name, s.Channel.Name)
	return construct(s.Name+"Channel", comment, m.use("channel.ts", "Channel"), m.structType(s.Name), object(spec...))
}

func (m *module) declareCommand(s *model.Struct) string {
	spec := []string{
		"name: " + quote(s.Command.Name),
		"channelName: " + quote(m.pkg.CommandChannelName(s)),
		"layout: " + layoutName(s.Name),
	}
	spec = withFlag(spec, "relay", s.Command.Relay)
	comment := "Sends " + s.Name + " as a player's input on every tick."
	return construct(s.Name+"Command", comment, m.use("command.ts", "Command"), m.structType(s.Name), object(spec...))
}

func (m *module) declareRPC(s *model.Struct) string {
	policy := s.RPC.Policy
	typeArguments := m.structType(s.Name)
	spec := []string{"name: " + quote(policy.Name), "layout: " + layoutName(s.Name)}
	if s.RPC.Reply != "" {
		typeArguments += ", " + m.structType(s.RPC.Reply)
		spec = append(spec, "reply: "+layoutName(s.RPC.Reply))
	}
	comment := "Sends " + s.Name + " to the server."
	if policy.ToClients {
		comment = "Receives " + s.Name + " from the server."
		spec = append(spec, `to: "clients"`)
	}
	spec = withFlag(spec, "unreliable", policy.Unreliable)
	if policy.Rate > 0 {
		spec = append(spec, "rate: "+integer(policy.Rate))
	}
	class := m.use("rpcs.ts", clientgen.Capitalise(string(s.RPC.Kind)))
	return construct(s.Name+"RPC", comment, class, typeArguments, object(spec...))
}

func (m *module) declareProtocol(members []string) string {
	identity := m.pkg.Identity
	minor := len(identity.Hashes) - 1
	spec := []string{
		"name: " + quote(identity.Name),
		"major: " + integer(identity.Major),
		"minor: " + integer(minor),
		fmt.Sprintf(`hash: "%016x"`, identity.Hashes[minor]),
	}
	if minor > 0 {
		spec = append(spec, fmt.Sprintf(`firstHash: "%016x"`, identity.Hashes[0]))
	}
	value := pure + list(m.use("protocol.ts", "definePackage")+"(", []string{object(spec...), array(members...)}, ")")
	return documented("What package "+identity.Name+" sends over the network.", "export const Protocol = "+value+";")
}

// withFlag appends a property that is true, or nothing.
func withFlag(properties []string, name string, isSet bool) []string {
	if isSet {
		return append(properties, name+": true")
	}
	return properties
}
