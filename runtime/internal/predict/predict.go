// Package predict hides latency. It holds the parts of a world that deal with times other than the present:
//
//   - [TickClock] runs a client ahead of the server, and [Reconciler] corrects what the client got wrong by rolling
//     back and replaying. [Spawns] and [Effects] match what a client did early with the server's copy.
//   - [InterpolationClock] and [Display] draw all other entities a moment in the past.
//   - [Rewinder] lets the server look at the world as a lagging player saw it.
//
// A sample is a value that a client received, together with the server's tick for that value. A smoothed channel is an
// interpolate or a reconcile channel. A correction is a jump in a drawn value, which is spread over a few frames.
package predict

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/roster"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// sameMoment is the most time between a spawn or an effect that a client predicted and the server's copy, for the two
// to count as the same.
const sameMoment = 500 * time.Millisecond

// State is one world's part in prediction. A server has one too, for drawing and rewinding.
type State struct {
	Policy   *Policy
	Display  *Display
	Rewinder *Rewinder
	Spawns   *Spawns
	Effects  *Effects
	// OnCorrection holds the game's WatchCorrections callbacks.
	OnCorrection []func(Correction)
	// Replaying says that a client is running a tick again, after a correction.
	Replaying bool
}

// NewState returns the state for the entities of a store.
func NewState(store *entity.Store, clock *timeline.Clock, players *roster.Roster, faults *fault.Reporter) *State {
	display := newDisplay(store, clock, players, faults)
	return &State{
		Policy:   display.policy,
		Display:  display,
		Rewinder: newRewinder(display, faults),
		Spawns:   &Spawns{store: store, clock: clock, policy: display.policy},
		Effects:  &Effects{clock: clock},
	}
}

// Adopt finds the predicted spawn that matches an entity which the server has sent for the first time, and gives it the
// server's ID. It returns that entity, or nil if the client predicted no such spawn.
func (s *State) Adopt(o message.Opening, bornAt protocol.Tick) *entity.Entity {
	e := s.Spawns.takeMatch(o, bornAt)
	if e == nil {
		return nil
	}
	s.Spawns.renameCause(e.ID, o.ID)
	s.Effects.renameCause(e.ID, o.ID)
	s.Spawns.store.ChangeID(e, o.ID)
	e.BornAt = bornAt
	return e
}
