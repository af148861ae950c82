package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/netgen-go/netgen/examples/coop/game"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/world"
)

type summary struct {
	Victory    bool  `json:"victory"`
	Score      int32 `json:"score"`
	Kicked     int   `json:"kicked"`
	LateJoins  int   `json:"late_joins"`
	Rejoins    int   `json:"rejoins"`
	Migrations int   `json:"migrations"`
	// Awards is those that the players' stores took, and RepeatsRefused those that they had already.
	Awards         int `json:"awards"`
	RepeatsRefused int `json:"repeats_refused"`
	DoubleAwards   int `json:"double_awards"`
	// Diverged counts the players whose world or progress at the end differs from the last host's.
	Diverged int `json:"diverged"`
}

// seat is a player at a simulated machine.
type seat struct {
	player
	machine *nettest.Machine
}

type simulation struct {
	*nettest.Net
	link     nettest.Link
	log      io.Writer
	failures error
}

func (s *simulation) report(err error) { s.failures = errors.Join(s.failures, err) }

func (s *simulation) add(name string, host *seat) *seat {
	added := &seat{player{log: s.log, bot: bot{report: s.report, cheats: name == "cheat"}, progression: &ledger.Memory{}}, s.Machine(name, s.link)}
	var token *session.Token
	if host != nil {
		token = new(host.Token())
	}
	if err := added.start(token, session.Options{Network: added.machine, PlayerName: name}); err != nil {
		panic(err) // the options are the same every time, and good
	}
	added.machine.Run(func(now time.Time) {
		added.Update(now)
		added.commit(context.Background())
	})
	return added
}

// await reports whether something came to pass.
func (s *simulation) await(what string, done func() bool) bool {
	if err := s.Until(10*time.Minute, done); err != nil {
		s.report(fmt.Errorf("%s: %w", what, err))
		return false
	}
	fmt.Fprintln(s.log, what)
	return true
}

func count(happened bool) int {
	if happened {
		return 1
	}
	return 0
}

func simulate(opts options, log io.Writer) (result summary, err error) {
	s := &simulation{Net: nettest.Open(opts.Seed), log: log, link: nettest.Link{Delay: 40 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: opts.Loss / 100}}
	host := s.add("host", nil)
	steady, flaky, cheat := s.add("steady", host), s.add("flaky", host), s.add("cheat", host)
	s.await("three players have joined", func() bool { return steady.Playing() && flaky.Playing() && (cheat.Playing() || cheat.Err() != nil) })

	was := game.SurvivorOf(host.World(), flaky.World().Local()).ID()
	flaky.machine.Link.CutUp, flaky.machine.Link.CutDown = true, true
	s.await("one has lost their link", flaky.IsMigrating)
	flaky.machine.Link = s.link
	if s.await("they are back", flaky.Playing) {
		result.Rejoins = count(game.SurvivorOf(flaky.World(), flaky.World().Local()).ID() == was)
	}

	s.await("a wave is beaten", func() bool { return len(host.awarded) > 0 || host.progress().Over() })
	late := s.add("late", host)
	result.LateJoins = count(s.await("a player has joined late", func() bool { return late.Playing() && late.progress().Score > 0 }))

	s.Advance(3 * time.Second)
	host.machine.Crash()
	left := []*seat{steady, flaky, late}
	heir := func() int { return slices.IndexFunc(left, (*seat).IsHost) }
	if !s.await("the host has died, and another has taken over", func() bool { return heir() >= 0 }) {
		return result, s.failures
	}
	last := left[heir()]
	s.await("the match is over", func() bool { return last.progress().Over() })
	s.Advance(time.Minute)

	result.Victory, result.Score, result.Migrations = last.progress().Victory, last.progress().Score, int(last.Roster().Migrations)
	fmt.Fprintln(log, "the cheat:", cheat.Err())
	result.Kicked = count(errors.Is(cheat.Err(), protocol.Kicked))
	for _, p := range left {
		result.Diverged += count(!p.Playing() || p.progress() != last.progress() || !slices.Equal(census(p.World()), census(last.World())))
	}
	for _, p := range append(left, host) {
		result.RepeatsRefused += p.repeats
		for _, times := range p.awarded {
			result.Awards, result.DoubleAwards = result.Awards+times, result.DoubleAwards+times-1
		}
	}
	return result, s.failures
}

// census describes what every player may see of each entity, apart from where it is.
func census(w *world.World) (lines []string) {
	for e := range w.Entities() {
		lines = append(lines, fmt.Sprint(e, e.Owner(), e.Prefab(), game.HealthChannel.Get(e), game.LootChannel.Get(e), game.EquipmentChannel.Get(e), game.ThreatChannel.Get(e)))
	}
	return lines
}
