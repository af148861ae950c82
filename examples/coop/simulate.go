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
	"github.com/netgen-go/netgen/runtime/world"
)

// summary is what a simulation prints.
type summary struct {
	Victory bool  `json:"victory"`
	Score   int32 `json:"score"`
	// Kicked is 1 if the cheat was kicked.
	Kicked int `json:"kicked"`
	// LateJoins is 1 if the late joiner got in and learned the score.
	LateJoins int `json:"late_joins"`
	// Rejoins is 1 if the player who lost their link got their own survivor back.
	Rejoins int `json:"rejoins"`
	// Migrations is how many times the host changed.
	Migrations int `json:"migrations"`
	// Awards is how many awards the players' stores added.
	Awards int `json:"awards"`
	// RepeatsRefused is how many awards the stores ignored because they had them already.
	RepeatsRefused int `json:"repeats_refused"`
	// DoubleAwards is how many awards a store added a second time. It should be 0.
	DoubleAwards int `json:"double_awards"`
	// Diverged counts the players whose world or progress at the end differs from the last host's.
	Diverged int `json:"diverged"`
}

// simulation is a network of machines in virtual time.
type simulation struct {
	network *nettest.Net
	// link is the quality of every machine's connection.
	link nettest.Link
	log  io.Writer
	// failures collects every error that was reported.
	failures error
}

// simulatedPlayer is a player together with the machine that they play on.
type simulatedPlayer struct {
	*player
	machine *nettest.Machine
}

func (s *simulation) report(err error) { s.failures = errors.Join(s.failures, err) }

// add starts a new player, who joins the given host's session, or hosts a new session if host is nil. A player
// whose name is "cheat" makes impossible hit claims.
func (s *simulation) add(name string, host *simulatedPlayer) *simulatedPlayer {
	p := &simulatedPlayer{player: newPlayer(s.log, s.report), machine: s.network.Machine(name, s.link)}
	p.bot.cheats = name == "cheat"
	var token *session.Token
	if host != nil {
		token = new(host.session.Token())
	}
	if err := p.start(token, session.Options{Network: p.machine, PlayerName: name}); err != nil {
		panic(err) // Only invalid options fail here, and these options do not depend on the user.
	}
	p.machine.Run(func(now time.Time) { p.update(context.Background(), now) })
	return p
}

// await runs the network until done returns true, and then logs the event.
// If that takes too long, await reports a failure and returns false.
func (s *simulation) await(event string, done func() bool) bool {
	if err := s.network.Until(10*time.Minute, done); err != nil {
		s.report(fmt.Errorf("%s: %w", event, err))
		return false
	}
	fmt.Fprintln(s.log, event)
	return true
}

// simulate plays a whole match in which one player cheats, one loses their link, one joins late, and the host crashes.
func simulate(opts options, log io.Writer) (summary, error) {
	s := &simulation{
		network: nettest.Open(opts.Seed),
		link:    nettest.Link{Delay: 40 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: opts.Loss / 100},
		log:     log,
	}
	host := s.add("host", nil)
	steady := s.add("steady", host)
	flaky := s.add("flaky", host)
	cheat := s.add("cheat", host)
	s.await("three players have joined", func() bool {
		cheatHasJoined := cheat.session.Playing() || cheat.session.Err() != nil // The cheat may be kicked already.
		return steady.session.Playing() && flaky.session.Playing() && cheatHasJoined
	})

	var result summary
	result.Rejoins = oneIf(s.cutAndRejoin(flaky, host))

	s.await("a wave is beaten", func() bool { return len(host.awards.timesAdded) > 0 || host.progress().Over() })
	late := s.add("late", host)
	lateKnowsScore := func() bool { return late.session.Playing() && late.progress().Score > 0 }
	result.LateJoins = oneIf(s.await("a player has joined late", lateKnowsScore))

	s.network.Advance(3 * time.Second)
	remaining := []*simulatedPlayer{steady, flaky, late}
	successor := s.crashHost(host, remaining)
	if successor == nil {
		return result, s.failures
	}
	s.await("the match is over", func() bool { return successor.progress().Over() })
	s.network.Advance(time.Minute)

	fmt.Fprintln(log, "the cheat:", cheat.session.Err())
	result.Kicked = oneIf(errors.Is(cheat.session.Err(), protocol.Kicked))
	result.Victory = successor.progress().Victory
	result.Score = successor.progress().Score
	result.Migrations = int(successor.session.Roster().Migrations)
	for _, p := range remaining {
		result.Diverged += oneIf(!p.agreesWith(successor))
		result.countAwards(&p.awards)
	}
	result.countAwards(&host.awards)
	return result, s.failures
}

// cutAndRejoin cuts a guest's link until the guest notices, and then mends the link.
// It reports whether the guest came back to the same survivor.
func (s *simulation) cutAndRejoin(guest, host *simulatedPlayer) bool {
	before := game.SurvivorOf(host.session.World(), guest.session.World().Local()).ID()
	guest.machine.Link.CutUp = true
	guest.machine.Link.CutDown = true
	s.await("one has lost their link", guest.session.IsMigrating)

	guest.machine.Link = s.link
	if !s.await("they are back", guest.session.Playing) {
		return false
	}
	w := guest.session.World()
	return game.SurvivorOf(w, w.Local()).ID() == before
}

// crashHost crashes the host's machine, and returns the guest who takes over, or nil if none does.
func (s *simulation) crashHost(host *simulatedPlayer, guests []*simulatedPlayer) *simulatedPlayer {
	host.machine.Crash()
	isHost := func(p *simulatedPlayer) bool { return p.session.IsHost() }
	hasNewHost := func() bool { return slices.ContainsFunc(guests, isHost) }
	if !s.await("the host has died, and another has taken over", hasNewHost) {
		return nil
	}
	return guests[slices.IndexFunc(guests, isHost)]
}

// agreesWith reports whether a player is still in the game, with the same progress and entities as the host.
func (p *simulatedPlayer) agreesWith(host *simulatedPlayer) bool {
	sameEntities := slices.Equal(describeEntities(p.session.World()), describeEntities(host.session.World()))
	return p.session.Playing() && p.progress() == host.progress() && sameEntities
}

// describeEntities returns a line for each entity, with the state that every player may see, apart from its position.
func describeEntities(w *world.World) []string {
	var lines []string
	for e := range w.Entities() {
		lines = append(lines, fmt.Sprint(
			e, e.Owner(), e.Prefab(),
			game.HealthChannel.Get(e),
			game.LootChannel.Get(e),
			game.EquipmentChannel.Get(e),
			game.ThreatChannel.Get(e),
		))
	}
	return lines
}

// countAwards adds one player's awards to the summary.
func (s *summary) countAwards(a *awards) {
	s.RepeatsRefused += a.repeats
	for _, times := range a.timesAdded {
		s.Awards += times
		s.DoubleAwards += times - 1
	}
}

func oneIf(happened bool) int {
	if happened {
		return 1
	}
	return 0
}
