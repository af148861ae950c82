package room

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/room/internal/matcher"
	"github.com/netgen-go/netgen/runtime/session"
)

// minMovableRejoinWindow is the shortest RejoinWindow in which the players of a moved room can surely follow it.
const minMovableRejoinWindow = 5 * time.Second

// Kind is one kind of room, such as a game mode. Name and Game are required.
type Kind struct {
	// Name is what clients ask for. It has at most 64 bytes.
	Name string
	// Game is the game that each room hosts. Its Server function is called once for each room, and again when the room
	// moves. Rooms run side by side, so the configs that it returns must share no state. It can call [Of].
	Game session.Game
	// Seats is the most players in one room. The default is 8.
	Seats int
	// Session holds the options of each room's session, such as RejoinWindow and Hears. Leave out Network, Name, Slots,
	// Auth and Migration, which the server sets.
	Session session.Options
	// Queue says how the queue forms matches of this kind.
	Queue QueueRules
	// KeepEmpty is how long an empty room waits for another player. By default it ends at once. An empty room still
	// ticks, at about 8 µs a tick.
	KeepEmpty time.Duration

	// OnMoved lets the rooms of this kind move to another server when their own server drains. It runs on the new
	// server before play resumes, and must rebuild whatever a saved world does not hold, such as local fields and a
	// physics engine. If it returns an error, the room stays on its old server.
	//
	// If OnMoved is nil, a draining server waits for the rooms to end.
	OnMoved func(s *session.Session) error
}

// QueueRules says which waiting players may share a room. Each field has a default.
type QueueRules struct {
	// Range is how far apart two ratings may be at first. The default is 100.
	Range float64
	// Widen is how much a player's range grows in each second of waiting. The default is 25, and a negative number
	// keeps the range fixed.
	Widen float64
	// Fewest is the fewest players with which a match may start once Patience has passed. The default is every seat.
	Fewest int
	// Patience is how long a player waits for a full match, if Fewest allows a smaller one. The default is 10 seconds.
	Patience time.Duration
	// Timeout is how long a player may wait in all. The default is 2 minutes.
	Timeout time.Duration
}

// kind is a [Kind] as one server runs it.
type kind struct {
	Kind
	counters kindCounters
}

// newKinds checks the kinds, and returns them by name with their defaults filled in.
func newKinds(given []Kind) (map[string]*kind, error) {
	kinds := map[string]*kind{}
	for _, k := range given {
		if kinds[k.Name] != nil {
			return nil, fmt.Errorf("two kinds are named %q", k.Name)
		}
		if err := k.complete(); err != nil {
			return nil, fmt.Errorf("kind %q: %w", k.Name, err)
		}
		kinds[k.Name] = &kind{Kind: k}
	}
	return kinds, nil
}

func (k *Kind) complete() error {
	k.Seats = cmp.Or(k.Seats, 8)
	options := &k.Session
	options.Profile = cmp.Or(options.Profile, session.CommunityDedicated())
	// The server limits failed attempts for all its rooms, and lets only the holder of a seat reach a room.
	options.Profile.JoinLimit.Failures = -1

	setsServersOption := options.Network != nil || options.Name != "" || options.Slots != 0 || options.Auth != nil
	rejoinIsBrief := options.RejoinWindow != 0 && options.RejoinWindow < minMovableRejoinWindow
	switch {
	case k.Name == "" || len(k.Name) > limits.MaxName || k.Name != message.Printable(k.Name):
		return fmt.Errorf("its Name must be 1 to %d bytes of printable text", limits.MaxName)
	case k.Game.Protocol == nil || k.Game.Server == nil:
		return errors.New("its Game needs a Protocol and a Server")
	case k.Seats < 0 || k.Seats > session.MaxSlots:
		return fmt.Errorf("it has %d Seats; there must be from 1 to %d", k.Seats, session.MaxSlots)
	case setsServersOption || options.Migration:
		return errors.New("its Session cannot set Network, Name, Slots, Auth or Migration; " +
			"see the kind's Seats and OnMoved, and the config's Auth")
	case options.Profile.Topology != session.DedicatedServer:
		return errors.New("its Session's Profile must be for a dedicated server")
	case k.OnMoved != nil && rejoinIsBrief:
		return fmt.Errorf("its rooms can move, so its RejoinWindow must be at least %v", minMovableRejoinWindow)
	case min(k.KeepEmpty, options.LoadTimeout, options.Silence) < 0:
		return errors.New("its KeepEmpty, and its Session's LoadTimeout and Silence, cannot be negative")
	case len(options.MOTD) > limits.MaxText:
		return fmt.Errorf("its Session's MOTD has %d bytes; the limit is %d", len(options.MOTD), limits.MaxText)
	default:
		return k.Queue.complete(k.Seats)
	}
}

func (q *QueueRules) complete(seats int) error {
	q.Range = cmp.Or(q.Range, 100)
	q.Widen = max(cmp.Or(q.Widen, 25), 0)
	q.Fewest = cmp.Or(q.Fewest, seats)
	q.Patience = cmp.Or(q.Patience, 10*time.Second)
	q.Timeout = cmp.Or(q.Timeout, 2*time.Minute)

	// The test is written so that a NaN fails it.
	rangeIsValid := q.Range > 0 && q.Range+q.Widen*q.Timeout.Seconds() <= math.MaxFloat32
	switch {
	case q.Patience < 0 || q.Timeout < 0:
		return errors.New("its Queue's Patience and Timeout cannot be negative")
	case !rangeIsValid:
		return errors.New("its Queue's Range must be above 0, and both Range and Widen must be finite")
	case q.Fewest < 1 || q.Fewest > seats:
		return fmt.Errorf("its Queue's Fewest is %d; it must be from 1 to its %d Seats", q.Fewest, seats)
	default:
		return nil
	}
}

func (k *Kind) matcherRules() matcher.Rules {
	q := k.Queue
	return matcher.Rules{Seats: k.Seats, Fewest: q.Fewest, Patience: q.Patience, Range: q.Range, Widen: q.Widen}
}
