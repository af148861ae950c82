package soak

import (
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/netgen-go/netgen/examples/rooms/game"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/session"
)

// set holds distinct values, such as the IDs of rooms.
type set[T comparable] map[T]bool

// tally adds up what the bots have seen. It is told nothing by the servers. Any goroutine may call its methods.
type tally struct {
	// deadline is the time after which the end of a match no longer adds to the count of matches.
	deadline time.Time

	mu sync.Mutex
	// counts holds the figures that are plain sums.
	counts Report
	// drainedAt holds the time at which each server was sent SIGTERM, by its address.
	drainedAt map[string]time.Time
	// killedAt holds the time at which each server was killed, by its address.
	killedAt map[string]time.Time
	// acknowledged holds, for each bot, the totals that it has been told are saved, in rising order.
	acknowledged map[int][]uint32
	// visitors holds the bots that have played in each room, by the room's ID.
	visitors map[string]set[int]

	finishedRooms   set[string]
	movedRooms      set[string]
	panickedRooms   set[string]
	overfilledRooms set[string]
	lostServers     set[string]
	movePauses      []time.Duration
	playPauses      []time.Duration
}

func newTally(deadline time.Time) *tally {
	return &tally{
		deadline:        deadline,
		counts:          Report{Refusals: map[protocol.Code]int{}},
		drainedAt:       map[string]time.Time{},
		killedAt:        map[string]time.Time{},
		acknowledged:    map[int][]uint32{},
		visitors:        map[string]set[int]{},
		finishedRooms:   set[string]{},
		movedRooms:      set[string]{},
		panickedRooms:   set[string]{},
		overfilledRooms: set[string]{},
		lostServers:     set[string]{},
	}
}

func (t *tally) noteDrain(server string, at time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.drainedAt[server] = at
}

func (t *tally) noteKill(server string, at time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.killedAt[server] = at
}

// noteSave records that a bot has been told that a total is durable.
func (t *tally) noteSave(bot int, total uint32) {
	t.noteTotal(bot, total)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts.Saves++
	t.acknowledged[bot] = append(t.acknowledged[bot], total)
}

// noteTotal records that a server has shown a bot its total. A total never falls, so every greater total that the bot
// had been promised has been lost.
func (t *tally) noteTotal(bot int, total uint32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	promised := len(t.acknowledged[bot])
	t.acknowledged[bot] = slices.DeleteFunc(t.acknowledged[bot], func(saved uint32) bool { return saved > total })
	if lost := promised - len(t.acknowledged[bot]); lost > 0 {
		slog.Error("soak: saves were lost", "bot", bot, "saves", lost, "total", total)
		t.counts.SavesLost += lost
	}
}

// noteUnchecked records that a bot could not see its total at the end of the soak.
func (t *tally) noteUnchecked() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts.Unchecked++
}

// noteStay records a stay that has ended.
func (t *tally) noteStay(s stay) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !s.hasPlayed {
		t.counts.Refusals[codeOf(s.err)]++
		slog.Info("soak: a bot got no room", "bot", s.bot, "error", s.err)
		return
	}

	id := s.room.ID
	if t.visitors[id] == nil {
		t.visitors[id] = set[int]{}
	}
	t.visitors[id][s.bot] = true
	// No bot leaves a match early, so all the visitors of a room were in it together.
	if max(s.mostPlayers, len(t.visitors[id])) > seatsOf(s.room.Kind) {
		t.overfilledRooms[id] = true
	}
	if len(s.movePauses) > 0 {
		t.movedRooms[id] = true
	}
	if s.hasChangedIdentity {
		t.counts.IdentityChanged++
	}
	t.movePauses = append(t.movePauses, s.movePauses...)
	t.playPauses = append(t.playPauses, s.playPauses...)
	t.noteEnding(s)
}

// noteEnding counts the end of a match in exactly one figure. The caller holds t.mu.
func (t *tally) noteEnding(s stay) {
	killedAt, wasKilled := t.killedAt[s.last.server]
	drainedAt, wasDrained := t.drainedAt[s.last.server]
	switch {
	case endedNormally(s):
		if !s.endedAt.After(t.deadline) {
			t.finishedRooms[s.room.ID] = true
		}
	case errors.Is(s.err, room.Failed) && IsDoomed(s.room):
		t.panickedRooms[s.room.ID] = true
	case errors.Is(s.err, room.Lost) && wasKilled && s.endedAt.After(killedAt):
		t.lostServers[s.last.server] = true
		t.counts.DroppedByKill++
	case wasDrained && s.endedAt.After(drainedAt) || len(s.movePauses) > 0:
		countDrop(&t.counts.DroppedByDeploy, s)
	case errors.Is(s.err, room.Failed):
		countDrop(&t.counts.DroppedByOtherRoom, s)
	default:
		countDrop(&t.counts.Unexplained, s)
	}
}

func countDrop(counter *int, s stay) {
	*counter++
	slog.Error("soak: a bot was dropped", "bot", s.bot, "room", s.room.ID, "server", s.last.server, "error", s.err)
}

// endedNormally reports whether the game itself ended a match, and not a server that was stopping.
func endedNormally(s stay) bool {
	refusal, isRefusal := errors.AsType[*protocol.Refusal](s.err)
	return isRefusal && refusal.Code == session.Ended && refusal.Reason == game.Farewell
}

func codeOf(err error) protocol.Code {
	if code, hasCode := errors.AsType[protocol.Code](err); hasCode {
		return code
	}
	return protocol.Internal
}

func seatsOf(kind string) int {
	if kind == game.Duel {
		return game.DuelSeats
	}
	return game.ScrambleSeats
}

// report returns the figures so far.
func (t *tally) report() Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.counts
	r.Refusals = maps.Clone(r.Refusals)
	r.Matches = len(t.finishedRooms)
	r.Moved = len(t.movedRooms)
	r.Panics = len(t.panickedRooms)
	r.Kills = len(t.lostServers)
	r.Overfilled = len(t.overfilledRooms)
	r.MovePauses = len(t.movePauses)
	r.MovePauseP50 = percentile(t.movePauses, 50).Milliseconds()
	r.MovePauseP99 = percentile(t.movePauses, 99).Milliseconds()
	r.PlayPauseP99 = percentile(t.playPauses, 99).Milliseconds()
	return r
}

// percentile returns the least sample that is at least as great as a percentage of the samples, or 0 if there are none.
func percentile(samples []time.Duration, percent int) time.Duration {
	if len(samples) == 0 {
		return 0
	}
	rank := (len(samples)*percent + 99) / 100
	return slices.Sorted(slices.Values(samples))[rank-1]
}
