package steprecord

import "github.com/netgen-go/netgen/runtime/protocol"

// This file declares the lines of a step recording. docs/step-recordings.md describes them.

const (
	formatName = "netgen steps"
	// formatVersion must rise with any change that an existing reader would misread.
	formatVersion = 1
)

// header is the first line.
type header struct {
	Format   string        `json:"format"`
	Version  int           `json:"version"`
	Packages []packageHash `json:"packages"`
}

type packageHash struct {
	Name string `json:"name"`
	Hash string `json:"hash"`
}

// step is the line for one run of the game's Step.
type step struct {
	Tick     protocol.Tick   `json:"tick"`
	TickRate int             `json:"tickRate"`
	Local    protocol.Peer   `json:"local"`
	Peers    []protocol.Peer `json:"peers"`
	// Before is what changed between the end of the previous step and the start of this one.
	Before changes `json:"before"`
	// Rewound holds the values that a rewind showed. It is empty if Step did not rewind.
	Rewound []rewoundValue `json:"rewound,omitempty"`
	// After is what Step changed.
	After      changes `json:"after"`
	Teleported []int64 `json:"teleported,omitempty"`
}

// changes is the difference between two states of the world.
type changes struct {
	Gone []int64 `json:"gone,omitempty"`
	// Entities holds the whole of each entity that is new or has changed, in the order of the world's loops.
	Entities []entityState `json:"entities,omitempty"`
}

type entityState struct {
	// ID is negative for a predicted spawn that the server has not confirmed.
	ID        int64                   `json:"id"`
	Owner     protocol.Peer           `json:"owner,omitempty"`
	Parent    int64                   `json:"parent,omitempty"`
	Prefab    uint32                  `json:"prefab,omitempty"`
	Predicted bool                    `json:"predicted,omitempty"`
	Relayed   bool                    `json:"relayed,omitempty"`
	Channels  map[string]value        `json:"channels,omitempty"`
	Commands  map[string]commandState `json:"commands,omitempty"`
}

// value holds the exact lanes of a smoothed channel, or the quantised state of any other channel.
type value struct {
	Lanes []uint32 `json:"lanes,omitempty"`
	// Blobs holds each blob in base64.
	Blobs []string `json:"blobs,omitempty"`
}

// commandState holds quantised lanes. Nil lanes stand for the zero command.
type commandState struct {
	Current  []uint32 `json:"current,omitempty"`
	Previous []uint32 `json:"previous,omitempty"`
	Relayed  bool     `json:"relayed,omitempty"`
}

type rewoundValue struct {
	ID      int64  `json:"id"`
	Channel string `json:"channel"`
	// Hidden says that the value was not being drawn, so that loops left it out.
	Hidden bool     `json:"hidden,omitempty"`
	Lanes  []uint32 `json:"lanes,omitempty"`
}

// trailer is the last line.
type trailer struct {
	// Checksum is the 32-bit FNV-1a hash of all the earlier lines, each with a line feed as its end.
	Checksum uint32 `json:"checksum"`
}
