package schemas

import (
	"fmt"
	"slices"
	"strings"
)

// form is a Go type, and the tag that a field of the type has.
type form struct {
	goType string
	keys   []string
	// isLeaf is true if the keys that apply to any leaf, such as nonzero, reach exactly one kind of value.
	isLeaf bool
	// hasLeaves is false if the type may have nothing to send, so that a key would have no effect.
	hasLeaves bool
}

func leaf(goType string, keys ...string) form {
	return form{goType: goType, keys: keys, isLeaf: true, hasLeaves: true}
}

func (f form) with(keys ...string) form {
	f.keys = slices.Concat(f.keys, keys)
	return f
}

func (f form) without(names ...string) form {
	f.keys = slices.DeleteFunc(slices.Clone(f.keys), func(key string) bool {
		name, _, _ := strings.Cut(key, "=")
		return slices.Contains(names, name)
	})
	return f
}

func (f form) tag() string {
	if len(f.keys) == 0 {
		return ""
	}
	return " `net:\"" + strings.Join(f.keys, ",") + "\"`"
}

const maxDepth = 3

func (s *schema) anyForm(at site) form {
	at.depth++
	options := []func(site) form{s.integer, s.integer, s.choice, s.float, s.grid, s.grid, s.angle, s.quat}
	if !at.isInInline {
		options = append(options, s.converted)
	}
	if !at.isFixed {
		options = append(options, s.text, s.text)
	}
	if at.depth <= maxDepth {
		options = append(options, s.structure, s.structure, s.array, s.array)
	}
	if at.depth <= maxDepth && !at.isPlain && !at.isInBlob {
		options = append(options, s.inline)
	}
	if at.depth <= maxDepth && !at.isFixed {
		options = append(options, s.slice, s.slice, s.mapping, s.mapping, s.pointer, s.union)
	}
	return pick(s, options...)(at)
}

func (s *schema) converted(at site) form {
	switch {
	case s.oneIn(3):
		return form{goType: "Interval", hasLeaves: true}
	case at.isPlain || s.oneIn(2):
		return leaf("Reading", pick(s, "step=0.5", "min=-3", "angle=360"))
	case at.isFixed:
		return leaf("Word", "inline", "len=6")
	default:
		return leaf("Word")
	}
}

func (s *schema) length() string { return fmt.Sprint("len=", pick(s, 1, 2, 5, 17, 40)) }

func (s *schema) text(site) form {
	f := pick(s, leaf("string"), leaf("Label"), leaf("[]byte"), leaf("Opaque", "custom"))
	if s.oneIn(2) {
		return f.with(s.length())
	}
	return f
}

func (s *schema) declareStruct(at site) string {
	body := s.fields(at, s.rand.IntN(4))
	name := s.newName("T")
	fmt.Fprintf(&s.declarations, "type %s struct {\n%s}\n\n", name, body)
	return name
}

func (s *schema) structure(at site) form {
	// A generic struct of a client shares its field's name, so an engine may store the field in a way that allocates.
	if !at.isPlain && s.oneIn(4) {
		// The keys of the outer field reach the value inside.
		f := s.anyForm(at)
		f.goType = pick(s, "Box["+f.goType+"]", "struct{ Inner "+f.goType+" }")
		return f
	}
	return form{goType: s.declareStruct(at)}
}

func (s *schema) array(at site) form {
	length := pick(s, 1, 2, 3, 4, 5, 9, 17, 20)
	if length > 4 {
		// Nested long arrays would soon be huge.
		at.depth = max(at.depth, maxDepth-1)
	}
	f := s.anyForm(at)
	if s.oneIn(20) {
		return form{goType: "[0]int32"}
	}
	f.goType = fmt.Sprintf("[%d]%s", length, f.goType)
	return f
}

func (s *schema) inline(at site) form {
	keys := []string{"inline", fmt.Sprint("len=", pick(s, 1, 3, 6, 20))}
	if s.oneIn(2) {
		return leaf(pick(s, "string", "Label", "[]byte"), keys...)
	}
	element := s.anyForm(site{depth: max(at.depth, maxDepth-1), isFixed: true, isInInline: true})
	if slices.Contains(element.keys, "inline") {
		// One tag cannot make both a slice and its elements inline.
		return element
	}
	return leaf("[]"+element.goType, slices.Concat(element.keys, keys)...)
}

// element returns the form of a value inside a blob.
func (s *schema) element(at site) form {
	return s.anyForm(site{depth: at.depth, isInBlob: true}).without("smooth")
}

func (s *schema) limited(f form) form {
	if s.oneIn(2) {
		return f.without("len").with(s.length())
	}
	return f
}

func (s *schema) slice(at site) form {
	element := s.element(at)
	return s.limited(leaf("[]"+element.goType, element.keys...))
}

func (s *schema) mapping(at site) form {
	key := pick(s, "string", "Label", "bool", "int8", "uint32", "int64", "world.ID", "float32", "float64", "Team",
		"Mode", "[2]int16", "struct{}", "struct{ A uint8; B string }", "Box[bool]")
	element := s.element(at)
	f := leaf("map["+key+"]"+element.goType, element.keys...)
	if (key == "Team" || key == "Mode") && !slices.Contains(f.keys, "enum") {
		f = f.with("enum")
	}
	return s.limited(f)
}

func (s *schema) pointer(at site) form {
	target := s.element(at)
	return leaf("*"+target.goType, target.keys...)
}

func (s *schema) union(at site) form {
	name := s.newName("U")
	var members []string
	for range 1 + s.rand.IntN(3) {
		member := s.declareStruct(site{depth: at.depth, isInBlob: true})
		receiver := member
		value := member + "{}"
		if s.oneIn(2) {
			receiver = "*" + member
			value = "&" + value
		}
		fmt.Fprintf(&s.declarations, "func (%s) is%s() {}\n\n", receiver, name)
		members = append(members, member)
		s.members = append(s.members, value)
	}
	fmt.Fprintf(&s.declarations, "//net:union %s\ntype %s interface{ is%[2]s() }\n\n", strings.Join(members, " "), name)
	return leaf(name)
}
