package model

import (
	"strings"

	"github.com/netgen-go/netgen/internal/layout"
)

// This file has the part of a [Document] that says where each field is kept in a state, and in which
// order a delta sends the fields.

// deltaJSON is the JSON form of a [layout.Plan].
type deltaJSON struct {
	// Words is the number of 32-bit words in a state.
	Words int `json:"words"`
	// Blobs is the number of blobs in a state.
	Blobs int `json:"blobs"`
	// MaxBits is the most bits that a delta takes, without its blobs.
	MaxBits  int           `json:"maxBits"`
	Sections []sectionJSON `json:"sections"`
}

// sectionJSON is the JSON form of a [layout.Section].
type sectionJSON struct {
	Since     int  `json:"since"`
	Owner     bool `json:"owner"`
	FirstBlob int  `json:"firstBlob"`
	BlobCount int  `json:"blobCount"`
	bodyJSON
}

// bodyJSON is the JSON form of a [layout.Body].
type bodyJSON struct {
	Leaves   []leafJSON       `json:"leaves"`
	Vectors  [][]laneRefJSON  `json:"vectors"`
	Discrete [][]discreteJSON `json:"discrete"`
	// Arrays has the index in Leaves of each long array that has lanes.
	Arrays []int `json:"arrays"`
}

// leafJSON is the JSON form of a [layout.Leaf].
type leafJSON struct {
	// Path has the field names and array indexes that lead to the leaf from the body's value.
	Path []string `json:"path"`
	Word int      `json:"word"`
	Blob int      `json:"blob"`
	// Element is nil unless the leaf is a long array.
	Element *elementJSON `json:"element,omitempty"`
}

// elementJSON describes each element of a long array.
type elementJSON struct {
	Words int `json:"words"`
	Blobs int `json:"blobs"`
	bodyJSON
}

// laneRefJSON is the JSON form of a [layout.Lane].
type laneRefJSON struct {
	// Leaf is an index in the body's Leaves.
	Leaf int `json:"leaf"`
	Word int `json:"word"`
}

// discreteJSON is a discrete lane, and the way in which a change to the lane is sent.
type discreteJSON struct {
	laneRefJSON
	// Encoding is "flip", "absolute" or "difference".
	Encoding string `json:"encoding"`
	// Bits is the number of bits in which the new value is sent, if Encoding is "absolute".
	Bits int `json:"bits,omitempty"`
}

func newDeltaJSON(plan *layout.Plan) deltaJSON {
	delta := deltaJSON{Words: plan.Words, Blobs: plan.Blobs, MaxBits: plan.MaxBits(), Sections: []sectionJSON{}}
	for _, section := range plan.Sections {
		delta.Sections = append(delta.Sections, sectionJSON{
			Since:     section.Minor,
			Owner:     section.Owner,
			FirstBlob: section.FirstBlob,
			BlobCount: section.EndBlob - section.FirstBlob,
			bodyJSON:  newBodyJSON(&section.Body, ""),
		})
	}
	return delta
}

// newBodyJSON returns the JSON form of a body. bodyPath is the prefix that the paths of all the body's leaves share.
func newBodyJSON(body *layout.Body, bodyPath string) bodyJSON {
	out := bodyJSON{Vectors: [][]laneRefJSON{}, Discrete: [][]discreteJSON{}, Arrays: []int{}}
	indexOf := map[*layout.Leaf]int{}
	for i, leaf := range body.Leaves {
		indexOf[leaf] = i
		out.Leaves = append(out.Leaves, newLeafJSON(leaf, bodyPath))
	}
	for _, vector := range body.Vectors {
		var lanes []laneRefJSON
		for _, lane := range vector {
			lanes = append(lanes, laneRefJSON{Leaf: indexOf[lane.Leaf], Word: lane.Word})
		}
		out.Vectors = append(out.Vectors, lanes)
	}
	for _, group := range body.Discrete {
		var lanes []discreteJSON
		for _, lane := range group {
			lanes = append(lanes, newDiscreteJSON(lane, indexOf[lane.Leaf]))
		}
		out.Discrete = append(out.Discrete, lanes)
	}
	for _, array := range body.Loops {
		out.Arrays = append(out.Arrays, indexOf[array])
	}
	return out
}

func newLeafJSON(leaf *layout.Leaf, bodyPath string) leafJSON {
	isSeparator := func(r rune) bool { return r == '.' || r == '[' || r == ']' }
	out := leafJSON{
		Path: strings.FieldsFunc(strings.TrimPrefix(leaf.Path, bodyPath), isSeparator),
		Word: leaf.Word,
		Blob: leaf.Blob,
	}
	if leaf.Element != nil {
		out.Element = &elementJSON{
			Words:    leaf.ElementWords,
			Blobs:    leaf.ElementBlobs,
			bodyJSON: newBodyJSON(leaf.Element, leaf.Path+"[]"),
		}
	}
	return out
}

func newDiscreteJSON(lane layout.Lane, leafIndex int) discreteJSON {
	out := discreteJSON{laneRefJSON: laneRefJSON{Leaf: leafIndex, Word: lane.Word}}
	switch {
	case lane.Flips():
		out.Encoding = "flip"
	case lane.Absolute():
		out.Encoding = "absolute"
		out.Bits = lane.Bits()
	default:
		out.Encoding = "difference"
	}
	return out
}
