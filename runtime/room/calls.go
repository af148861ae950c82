package room

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room/internal/playerdata"
)

// This file holds the calls that servers make to each other. They travel as JSON between builds of different ages, so a
// field can be added to them, but none can be renamed or given a new meaning.

const (
	// callVersion is the version of these calls, and of the entries that servers put in their cluster.
	callVersion = 1
	// callTimeout is how long a server waits for an answer, unless the call sets a timeout of its own.
	callTimeout = time.Second
)

// call is a request from one server to another. Exactly one of its pointers is set.
type call struct {
	Version int `json:"version"`
	// Timeout is how long the caller waits.
	Timeout time.Duration `json:"timeout"`

	Reserve *reserveCall `json:"reserve,omitzero"`
	Place   *placeCall   `json:"place,omitzero"`
	// Evict asks for the seat that holds a player's data to save that data and let it go.
	Evict    *playerdata.Holder `json:"evict,omitzero"`
	Offer    *offerCall         `json:"offer,omitzero"`
	Transfer *transferCall      `json:"transfer,omitzero"`
	Commit   *commitCall        `json:"commit,omitzero"`
	// Stragglers names a process. The call is refused while any player here has not connected since they were there.
	Stragglers *string `json:"stragglers,omitzero"`
}

// reserveCall asks for a seat in a room.
type reserveCall struct {
	Room   string    `json:"room"`
	Player applicant `json:"player"`
	// Filters holds the metadata for which the room was chosen. The room refuses if it no longer has that metadata.
	Filters map[string]string `json:"filters,omitempty"`
	// AnyRoom is true if the player asked for quick play, and not for this very room.
	AnyRoom bool `json:"anyRoom,omitzero"`
	// WasMatched is true if the queue formed the room with this player in it.
	WasMatched bool `json:"wasMatched,omitzero"`
}

// placeCall asks for a new room, with a seat for each player.
type placeCall struct {
	Kind     string            `json:"kind"`
	Name     string            `json:"name,omitzero"`
	Metadata map[string]string `json:"metadata,omitempty"`
	Private  bool              `json:"private,omitzero"`
	Players  []applicant       `json:"players"`
	// MayShare allows a seat in an open room that has the metadata, in place of a new room. Players who ask for quick
	// play at the same moment then meet, although none of them found a room in the directory.
	MayShare bool `json:"mayShare,omitzero"`
}

// offerCall asks whether a server could run a room of the caller's build.
type offerCall struct {
	Kind     string          `json:"kind"`
	Packages []message.Offer `json:"packages"`
	// Product, Content and Mods are from the manifest that the room's players have matched.
	Product string `json:"product,omitzero"`
	Content string `json:"content,omitzero"`
	Mods    string `json:"mods,omitzero"`
}

// transferCall carries one piece of a [movingRoom]. The answer to the last piece says that the room is ready to run.
type transferCall struct {
	// Proof is a random name for this attempt to move the room. The old server shows it to nobody else until it has
	// given the room up, so the new server runs the room for whoever presents it.
	Proof string `json:"proof"`
	// Offset is the number of bytes in the earlier pieces.
	Offset int    `json:"offset"`
	Piece  []byte `json:"piece"`
	Last   bool   `json:"last,omitzero"`
}

// commitCall says that the caller has given a room up. It is answered once the room's players have had time to follow.
type commitCall struct {
	Room  string `json:"room"`
	Proof string `json:"proof"`
}

// answer is the result of a call.
type answer struct {
	// placement says where a seat was reserved, or who has accepted an offer. For an eviction it names the process to
	// which the room has moved.
	placement
	// Refusal is meant for a player.
	Refusal *protocol.Refusal `json:"refusal,omitzero"`
	// Failure is meant for an operator.
	Failure string `json:"failure,omitzero"`
}

// placement says where a room is.
type placement struct {
	Room    string `json:"room,omitzero"`
	Process string `json:"process,omitzero"`
	Address string `json:"address,omitzero"`
}

// call makes a call to a process, which may be this one. If the process refuses, the error is a [*protocol.Refusal].
func (s *Server) call(ctx context.Context, process string, c call) (a answer, err error) {
	c.Version = callVersion
	if c.Timeout == 0 {
		c.Timeout = callTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	if process == s.id {
		a.placement, err = s.perform(ctx, c)
		return a, err
	}

	data, err := s.members.cluster.Call(ctx, process, mustEncode(c))
	if err == nil {
		err = json.Unmarshal(data, &a)
	}
	switch {
	case err != nil:
		return a, fmt.Errorf("call process %s: %w", process, err)
	case a.Refusal != nil:
		return a, a.Refusal
	case a.Failure != "":
		return a, fmt.Errorf("process %s: %s", process, a.Failure)
	default:
		return a, nil
	}
}

// answerCall answers a call from another process.
func (s *Server) answerCall(data []byte) []byte {
	var a answer
	err := fault.Safely(func() (err error) {
		var c call
		if err := json.Unmarshal(data, &c); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(s.ctx, c.Timeout)
		defer cancel()
		a.placement, err = s.perform(ctx, c)
		return err
	})
	a.Refusal = refusalIn(err)
	if err != nil && a.Refusal == nil {
		a.Failure = err.Error()
	}
	return mustEncode(a)
}

func (s *Server) perform(ctx context.Context, c call) (placement, error) {
	switch {
	case c.Version != callVersion:
		return placement{}, fmt.Errorf("the call has version %d, and this build knows %d", c.Version, callVersion)
	case c.Reserve != nil:
		return s.rooms.reserve(ctx, *c.Reserve)
	case c.Place != nil:
		return s.rooms.place(*c.Place)
	case c.Evict != nil:
		return s.rooms.evict(ctx, *c.Evict)
	case c.Offer != nil:
		return s.arrivals.consider(*c.Offer)
	case c.Transfer != nil:
		return placement{}, s.arrivals.receive(*c.Transfer)
	case c.Commit != nil:
		return placement{}, s.arrivals.commit(ctx, *c.Commit)
	case c.Stragglers != nil:
		return placement{}, s.rooms.checkStragglers(*c.Stragglers)
	default:
		return placement{}, errors.New("this build does not know the call")
	}
}

// mustEncode returns the JSON of a call, an answer or an entry. Their numbers have all been checked to be finite, so
// they always marshal.
func mustEncode[T any](value T) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
