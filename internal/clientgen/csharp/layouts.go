package csharp

import (
	"strings"

	"github.com/netgen-go/netgen/internal/clientgen"
	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/internal/layout/model"
	"github.com/netgen-go/netgen/internal/limits"
)

// This file writes the tables from which the runtime's StructLayout encodes a struct.

func (p *goPackage) declareLayout(s *model.Struct, name string) string {
	root := clientgen.NamedRoot(s)
	maxBlob := "0"
	if s.Plan.Blobs > 0 {
		maxBlob = integer(root.MaxBlobBytes(limits.MaxEditedBytes))
	}
	usesFar := "false"
	if root.HasSmooth() {
		usesFar = "true"
	}
	args := []string{
		quote(s.Name),
		"maxBits: " + integer(s.Plan.MaxBits()),
		"maxBlob: " + maxBlob,
		"usesFar: " + usesFar,
		p.transfer(root, p.typeOf(root), "v", ""),
	}
	value := call("new", append(args, p.fieldGroups(s)...)...)
	return "private static readonly Wire::StructLayout<" + p.typeOf(root) + "> " + name + " = " + value + ";"
}

// fieldGroups returns the public fields of a struct, and then any owner-only fields. A client always has the newest
// minor version, so the sections of all the minor versions are joined.
func (p *goPackage) fieldGroups(s *model.Struct) (groups []string) {
	for _, isOwner := range []bool{false, true} {
		var leaves, parts []string
		for _, section := range s.Plan.Sections {
			if section.Owner == isOwner {
				leaves = append(leaves, p.leaves(&section.Body, s.Root, "")...)
				parts = append(parts, deltaParts(&section.Body)...)
			}
		}
		if !isOwner || len(leaves) > 0 {
			groups = append(groups,
				call("new Wire::FieldGroup", newArray("Wire::Leaf", leaves...), newArray("Wire::DeltaPart", parts...)))
		}
	}
	return groups
}

// leaves returns the slot and the type of each leaf of a body, which belongs to parent.
func (p *goPackage) leaves(body *layout.Body, parent *layout.Node, parentPath string) (leaves []string) {
	for _, leaf := range body.Leaves {
		slot := clientgen.SlotOf(leaf, parent, parentPath)
		args := []string{integer(slot.Index)}
		switch {
		case leaf.Element != nil:
			args = append(args, integer(leaf.Len), integer(leaf.Elem.Leaves()))
			args = append(args, p.leaves(leaf.Element, leaf.Elem, leaf.Path+"[]")...)
		case slot.LengthOf != nil:
			args = append(args, inlineField(slot.LengthOf, strings.TrimSuffix(leaf.Path, ".Len")))
		default:
			args = append(args, p.fieldTypes(leaf.Node, leaf.Path)...)
		}
		leaves = append(leaves, call("new Wire::Leaf", args...))
	}
	return leaves
}

func inlineField(declared *layout.Node, path string) string {
	args := []string{quote(path), "capacity: " + integer(declared.Len)}
	if declared.Kind == layout.Slice {
		args = append(args, "stride: "+integer(declared.Elem.Leaves()))
	}
	return newField("InlineField", declared, args...)
}

func deltaParts(body *layout.Body) (parts []string) {
	for _, vector := range body.Vectors {
		first := vector[0]
		args := []string{integer(first.Word), integer(len(vector))}
		class := "VectorPart"
		if first.Leaf.Smooth {
			class = "SmoothPart"
			args = withFlag(args, "isQuat", first.Leaf.Kind == layout.Quat)
		}
		parts = append(parts, call("new Wire::"+class, args...))
	}
	for _, group := range body.Discrete {
		var words []string
		for _, lane := range group {
			words = append(words, integer(lane.Word))
		}
		parts = append(parts, call("new Wire::DiscretePart", words...))
	}
	for _, long := range body.Loops {
		args := []string{integer(long.Word), integer(long.Len), integer(long.ElementWords)}
		parts = append(parts, call("new Wire::LongArrayPart", append(args, deltaParts(long.Element)...)...))
	}
	return parts
}
