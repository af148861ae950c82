package game

import "github.com/netgen-go/netgen/runtime/world"

// Session is the match's progress, and the base of its log of events.
//
//net:rpc to=clients
type Session struct {
	CompletedTiers  uint8
	Score           int32
	Victory, Defeat bool
}

// EventKind is what happened.
type EventKind uint8

// The kinds of event.
const (
	TierActivated EventKind = iota
	WaveActivated
	RewardSpawned
	Defeat
	Victory
	ScoreDelta
)

// Event is one thing that happened in the match.
//
//net:rpc to=clients
type Event struct {
	Kind   EventKind `net:"enum"`
	Value  int32
	Entity world.ID
}

// Events is the match's history, which a late joiner replays.
var Events = world.NewLog(SessionRPC, EventRPC)

// Follow keeps s up to date with a world's events, on any machine. onReward may be nil, and may
// hear of a wave more than once, since whoever joins or returns replays the log.
func (s *Session) Follow(w *world.World, onReward func(wave int32)) error {
	return Events.Follow(w,
		func(_ world.Entity, base Session) { *s = base },
		func(_ world.Entity, event Event) {
			if s.apply(event); event.Kind == RewardSpawned && onReward != nil {
				onReward(event.Value)
			}
		})
}

func (s *Session) apply(event Event) {
	switch event.Kind {
	case TierActivated:
		s.CompletedTiers = uint8(event.Value - 1)
	case ScoreDelta:
		s.Score += event.Value
	case Victory:
		s.Victory, s.CompletedTiers = true, s.CompletedTiers+1
	case Defeat:
		s.Defeat = true
	}
}

// Over reports whether the match has ended.
func (s Session) Over() bool { return s.Victory || s.Defeat }
