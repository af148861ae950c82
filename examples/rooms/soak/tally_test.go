package soak

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/examples/rooms/game"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

func at(milliseconds int) time.Time { return time.UnixMilli(int64(milliseconds)) }

// frameAt returns a frame in which the round's clock has run on every tick.
func frameAt(milliseconds int, server string, tick uint32) frame {
	return frame{
		at:       at(milliseconds),
		server:   server,
		tick:     world.Tick(tick),
		round:    game.Round{TicksLeft: 100 - tick},
		identity: identity{peer: 1, runner: 7},
		players:  2,
	}
}

// duelAt returns a stay in a duel that ends after one second.
func duelAt(server string, err error) stay {
	s := stay{room: room.Info{ID: "room", Kind: game.Duel}, err: err, endedAt: at(1000)}
	s.see(frameAt(0, server, 1))
	return s
}

// move adds a move to a stay. The first update comes after 200 ms, and the round's clock runs again after 300 ms.
func move(s *stay) {
	stalled := frameAt(50, s.last.server, 1)
	arrived := frameAt(200, "new", 2)
	waiting := frameAt(250, "new", 3)
	waiting.round = arrived.round
	running := frameAt(300, "new", 4)
	s.see(stalled)
	for _, f := range []frame{arrived, waiting, running} {
		f.moves = 1
		s.see(f)
	}
}

func doom(s *stay) { s.room.Metadata = map[string]string{doomKey: "yes"} }

func TestEachStayIsCountedInTheRightFigure(t *testing.T) {
	farewell := &protocol.Refusal{Code: session.Ended, Reason: game.Farewell}
	shutDown := &protocol.Refusal{Code: session.Ended, Reason: "the server has stopped"}
	moved := Report{Moved: 1, MovePauses: 1, MovePauseP50: 200, MovePauseP99: 200, PlayPauseP99: 300}
	movedAndFinished, movedAndDropped := moved, moved
	movedAndFinished.Matches = 1
	movedAndDropped.DroppedByDeploy = 1

	for name, c := range map[string]struct {
		server string
		err    error
		change func(*stay)
		want   Report
	}{
		"a finished round":     {"well", farewell, nil, Report{Matches: 1}},
		"a drained duel":       {"drained", farewell, nil, Report{Matches: 1}},
		"a late finish":        {"well", farewell, func(s *stay) { s.endedAt = at(9000) }, Report{}},
		"a move":               {"drained", farewell, move, movedAndFinished},
		"a drop after a move":  {"drained", room.Lost, move, movedAndDropped},
		"a drain that ends it": {"drained", shutDown, nil, Report{DroppedByDeploy: 1}},
		"its own panic":        {"well", room.Failed, doom, Report{Panics: 1}},
		"another's panic":      {"well", room.Failed, nil, Report{DroppedByOtherRoom: 1}},
		"a lost doomed room":   {"well", room.Lost, doom, Report{Unexplained: 1}},
		"a kill":               {"killed", room.Lost, nil, Report{Kills: 1, DroppedByKill: 1}},
		"an untold kill":       {"killed", protocol.TimedOut, nil, Report{Unexplained: 1}},
		"a loss before a kill": {"killed", room.Lost, func(s *stay) { s.endedAt = at(100) }, Report{Unexplained: 1}},
		"a loss elsewhere":     {"well", room.Lost, nil, Report{Unexplained: 1}},
		"an endless match":     {"well", errStuck, nil, Report{Unexplained: 1}},
		"a large roster": {"well", farewell, func(s *stay) {
			f := frameAt(10, "well", 2)
			f.players = game.DuelSeats + 1
			s.see(f)
		}, Report{Matches: 1, Overfilled: 1}},
		"a new runner": {"well", farewell, func(s *stay) {
			f := frameAt(10, "well", 2)
			f.identity.runner++
			s.see(f)
		}, Report{Matches: 1, IdentityChanged: 1}},
		"a refusal": {"well", room.Full, func(s *stay) { s.hasPlayed = false },
			Report{Refusals: map[protocol.Code]int{room.Full: 1}}},
	} {
		t.Run(name, func(t *testing.T) {
			counts := newTally(at(5000))
			counts.noteDrain("drained", at(500))
			counts.noteKill("killed", at(500))
			s := duelAt(c.server, c.err)
			if c.change != nil {
				c.change(&s)
			}
			counts.noteStay(s)
			got := counts.report()
			if len(got.Refusals) == 0 {
				got.Refusals = nil
			}
			if !reflect.DeepEqual(got, c.want) {
				t.Errorf("got  %+v\nwant %+v", got, c.want)
			}
		})
	}
}

func TestARoomCountsOnceAndIsOverfilledByMoreBotsThanSeats(t *testing.T) {
	counts := newTally(at(5000))
	for bot, want := range []int{0, 0, 1, 1} {
		s := duelAt("well", &protocol.Refusal{Code: session.Ended, Reason: game.Farewell})
		s.bot = bot
		counts.noteStay(s)
		if got := counts.report(); got.Matches != 1 || got.Overfilled != want {
			t.Errorf("after %d bots in a duel: %+v", bot+1, got)
		}
	}
}

func TestEachLostSaveIsCountedOnce(t *testing.T) {
	counts := newTally(at(0))
	expect := func(want int) {
		t.Helper()
		if got := counts.report().SavesLost; got != want {
			t.Fatalf("%d saves are lost, want %d", got, want)
		}
	}
	for _, total := range []uint32{3, 5, 8} {
		counts.noteSave(1, total)
	}
	counts.noteTotal(1, 8)
	counts.noteTotal(2, 0)
	expect(0)
	counts.noteTotal(1, 3)
	counts.noteTotal(1, 3)
	expect(2)
	counts.noteSave(1, 2)
	expect(3)

	counts.noteUnchecked()
	if got := counts.report(); got.Saves != 4 || got.Unchecked != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestEachMissedTargetFailsTheSoak(t *testing.T) {
	good := Report{Matches: 100, Moved: 10, Panics: 1, Kills: 1, Saves: 1, MovePauseP99: 499}
	if err := good.check(time.Minute); err != nil {
		t.Fatal(err)
	}
	for name, spoil := range map[string]func(*Report){
		"matches":               func(r *Report) { r.Matches-- },
		"moved":                 func(r *Report) { r.Moved-- },
		"panics":                func(r *Report) { r.Panics-- },
		"kills":                 func(r *Report) { r.Kills-- },
		"saves":                 func(r *Report) { r.Saves-- },
		"overfilled":            func(r *Report) { r.Overfilled++ },
		"dropped_by_deploy":     func(r *Report) { r.DroppedByDeploy++ },
		"dropped_by_other_room": func(r *Report) { r.DroppedByOtherRoom++ },
		"unexplained":           func(r *Report) { r.Unexplained++ },
		"saves_lost":            func(r *Report) { r.SavesLost++ },
		"unchecked":             func(r *Report) { r.Unchecked++ },
		"identity_changed":      func(r *Report) { r.IdentityChanged++ },
		"move_pause_p99_ms":     func(r *Report) { r.MovePauseP99++ },
	} {
		bad := good
		spoil(&bad)
		if err := bad.check(time.Minute); err == nil || !strings.HasPrefix(err.Error(), name+" is ") {
			t.Errorf("with a bad %s, the check says: %v", name, err)
		}
	}
}

func TestPercentilesAreByNearestRank(t *testing.T) {
	var samples []time.Duration
	for i := range 200 {
		samples = append(samples, time.Duration(200-i))
	}
	if p50, p99 := percentile(samples, 50), percentile(samples, 99); p50 != 100 || p99 != 198 {
		t.Errorf("p50 is %d and p99 is %d", p50, p99)
	}
}

func TestTheSeedDecidesTheSchedule(t *testing.T) {
	first := newSchedule(1, time.Minute)
	if !reflect.DeepEqual(first, newSchedule(1, time.Minute)) {
		t.Error("one seed gave two schedules")
	}
	if reflect.DeepEqual(first, newSchedule(2, time.Minute)) {
		t.Error("two seeds gave one schedule")
	}
}
