package game

import "github.com/netgen-go/netgen/runtime/world"

// Session is the match's progress. It is also the base of the Events log: the summary that replaces old events.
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
	TierActivated EventKind = iota // Value is the tier.
	WaveActivated                  // Value is the wave's number within its tier.
	RewardSpawned                  // Value is the wave's number within the match, and Entity is the crate.
	Defeat
	Victory
	ScoreDelta // Value is the points gained, and Entity is the walker that died.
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

// Follow keeps s up to date with a world's events, on any machine. It calls onReward, which may be nil, for each wave
// that is beaten. The same wave may be reported more than once, because a player who joins or rejoins replays the log.
func (s *Session) Follow(w *world.World, onReward func(wave int32)) error {
	return Events.Follow(w,
		func(_ world.Entity, base Session) { *s = base },
		func(_ world.Entity, event Event) {
			s.apply(event)
			if event.Kind == RewardSpawned && onReward != nil {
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
		s.Victory = true
		s.CompletedTiers++
	case Defeat:
		s.Defeat = true
	}
}

// Over reports whether the match has ended.
func (s Session) Over() bool { return s.Victory || s.Defeat }
