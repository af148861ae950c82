package typescript

import (
	"strings"

	"github.com/netgen-go/netgen/internal/clientgen"
	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/internal/layout/model"
	"github.com/netgen-go/netgen/internal/limits"
)

// This file writes the tables from which the runtime's StructLayout encodes a struct.

func (m *module) declareLayout(s *model.Struct) string {
	root := clientgen.NamedRoot(s)
	spec := []string{"name: " + quote(s.Name), "maxBits: " + integer(s.Plan.MaxBits())}
	spec = withFlag(spec, "usesFar", root.HasSmooth())
	if s.Plan.Blobs > 0 {
		spec = append(spec, "maxBlob: "+integer(root.MaxBlobBytes(limits.MaxEditedBytes)))
	}
	spec = append(spec,
		"create: "+thunk(m.literal(root, goZero)),
		m.transferMethod("gather", root),
		m.transferMethod("scatter", root),
		"fields: "+thunk(array(m.fieldGroups(s)...)),
	)
	value := pure + call("new $.StructLayout<"+m.typeOf(root)+">", object(spec...))
	return "const " + layoutName(s.Name) + " = " + value + ";"
}

// fieldGroups returns the public fields of a struct, and then any owner-only fields. A client always has the newest
// minor version, so the sections of all the minor versions are joined.
func (m *module) fieldGroups(s *model.Struct) (groups []string) {
	for _, isOwner := range []bool{false, true} {
		var leaves, parts []string
		for _, section := range s.Plan.Sections {
			if section.Owner == isOwner {
				leaves = append(leaves, m.leaves(&section.Body, s.Root, "")...)
				parts = append(parts, deltaParts(&section.Body)...)
			}
		}
		if !isOwner || len(leaves) > 0 {
			groups = append(groups, array(array(leaves...), array(parts...)))
		}
	}
	return groups
}

// leaves returns the slot and the type of each leaf of a body, which belongs to parent.
func (m *module) leaves(body *layout.Body, parent *layout.Node, parentPath string) (leaves []string) {
	for _, leaf := range body.Leaves {
		slot := clientgen.SlotOf(leaf, parent, parentPath)
		index := integer(slot.Index)
		switch {
		case leaf.Element != nil:
			element := array(m.leaves(leaf.Element, leaf.Elem, leaf.Path+"[]")...)
			leaves = append(leaves, call("...$.repeat", index, integer(leaf.Len), integer(leaf.Elem.Leaves()), element))
		case slot.LengthOf != nil:
			leaves = append(leaves, pair(index, inlineLength(slot.LengthOf, strings.TrimSuffix(leaf.Path, ".Len"))))
		case leaf.Kind == layout.Quat:
			leaves = append(leaves, pair(index, call("new $.Quat", quote(leaf.Path), quatSpec(leaf.Node))))
		default:
			leaves = append(leaves, pair(index, m.fieldType(leaf.Node, leaf.Path)))
		}
	}
	return leaves
}

func pair(first, second string) string { return "[" + first + ", " + second + "]" }

func inlineLength(declared *layout.Node, path string) string {
	spec := []string{"capacity: " + integer(declared.Len)}
	if declared.Kind == layout.Slice {
		spec = append(spec, "stride: "+integer(declared.Elem.Leaves()))
	}
	return call("new $.InlineLength", quote(path), object(withFlag(spec, "nonzero", declared.Nonzero)...))
}

func deltaParts(body *layout.Body) (parts []string) {
	for _, vector := range body.Vectors {
		first := vector[0]
		class := "new $.Vector"
		args := []string{integer(first.Word), integer(len(vector))}
		if first.Leaf.Smooth {
			class = "new $.SmoothVector"
		}
		if first.Leaf.Smooth && first.Leaf.Kind == layout.Quat {
			args = append(args, "true")
		}
		parts = append(parts, call(class, args...))
	}
	for _, group := range body.Discrete {
		var words []string
		for _, lane := range group {
			words = append(words, integer(lane.Word))
		}
		parts = append(parts, call("new $.Discrete", array(words...)))
	}
	for _, long := range body.Loops {
		element := array(deltaParts(long.Element)...)
		parts = append(parts,
			call("new $.LongArray", integer(long.Word), integer(long.Len), integer(long.ElementWords), element))
	}
	return parts
}
