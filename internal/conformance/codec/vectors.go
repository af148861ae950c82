// Package codec records what Go's generated codecs do with random values, as vectors that a client in another language
// must reproduce. docs/conformance.md is the reference for the JSON of the types in this file.
package codec

import (
	"encoding/hex"
	"encoding/json"
)

// Vectors holds all the vectors of one struct.
type Vectors struct {
	Package string          `json:"package"`
	Struct  string          `json:"struct"`
	Zero    json.RawMessage `json:"zero"`
	Samples []sample        `json:"samples"`
	// Unsendable lists values that cannot be packed.
	Unsendable []json.RawMessage `json:"unsendable,omitempty"`
	Deltas     []delta           `json:"deltas"`
	Standalone []standalone      `json:"standalone"`
	Exact      []exactDelta      `json:"exact,omitempty"`
	Blends     []blend           `json:"blends,omitempty"`
}

// hexBytes is written in hexadecimal.
type hexBytes []byte

func (b hexBytes) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, b), nil }

type state struct {
	Lanes []uint32   `json:"lanes"`
	Blobs []hexBytes `json:"blobs"`
}

// sample is a value that can be sent. The other vectors refer to a sample by its index.
type sample struct {
	Value     json.RawMessage `json:"value"`
	IsValid   bool            `json:"isValid"`
	IsClamped bool            `json:"isClamped"`
	// Clamped lists the fields that packing clamps. It is left out if there are too many for Go to list.
	Clamped       []string        `json:"clamped,omitempty"`
	State         state           `json:"state"`
	Arrives       json.RawMessage `json:"arrives"`
	ArrivesPublic json.RawMessage `json:"arrivesPublic"`
}

// fromZero stands for the baseline of a delta from zero, in place of the index of a sample.
const fromZero = -1

type delta struct {
	Sample   int      `json:"sample"`
	Newer    int      `json:"newer"`
	Older    int      `json:"older"`
	Far      int      `json:"far"`
	Slope    int32    `json:"slope"`
	FarSlope int32    `json:"farSlope"`
	IsOwner  bool     `json:"isOwner"`
	Bytes    hexBytes `json:"bytes"`
	Bits     int      `json:"bits"`
	// Edited is the same delta in the form of a changes message. It is left out if the struct has no blobs.
	Edited hexBytes `json:"edited,omitempty"`
	// EditedBytes is the total size of the blobs that Edited sends as edits.
	EditedBytes int       `json:"editedBytes"`
	Damaged     []damaged `json:"damaged"`
}

// damaged is a delta with random changes, and what Go makes of it.
type damaged struct {
	Bytes     hexBytes `json:"bytes"`
	IsRefused bool     `json:"isRefused"`
	// State is left out if the delta is refused.
	State *state `json:"state,omitempty"`
	// Arrives is also left out if the value is not portable.
	Arrives json.RawMessage `json:"arrives,omitempty"`
}

type standalone struct {
	Sample int      `json:"sample"`
	Base   int      `json:"base"`
	Bytes  hexBytes `json:"bytes"`
}

type exactDelta struct {
	From    []uint32 `json:"from"`
	IsOwner bool     `json:"isOwner"`
	// Onto is the sample whose value the lanes are stored in.
	Onto int `json:"onto"`
	damaged
}

type blend struct {
	Sample     int             `json:"sample"`
	A          int             `json:"a"`
	B          int             `json:"b"`
	T          float64         `json:"t"`
	Shifted    json.RawMessage `json:"shifted"`
	IsApart    bool            `json:"isApart"`
	Distance   any             `json:"distance"`
	Difference *difference     `json:"difference,omitempty"`
}

type difference struct {
	Path     string `json:"path"`
	A        any    `json:"a"`
	B        any    `json:"b"`
	Severity any    `json:"severity"`
}
