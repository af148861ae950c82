package soak

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"
)

// fault is something that the soak does to the cluster.
type fault uint8

const (
	roomPanic fault = iota
	rollingDeploy
	serverKill
)

// event is one step of a schedule. Events never overlap, so that the end of a match has only one possible excuse.
type event struct {
	fault fault
	// pause is how long the bots play in peace before the event.
	pause time.Duration
	// order lists the servers by their age, in the order in which a deploy replaces them.
	order []int
}

// newSchedule returns a panic, a kill, and a deploy for each half minute, in an order that depends only on the seed.
func newSchedule(seed uint64, duration time.Duration) (events []event) {
	random := rand.New(rand.NewPCG(seed, 0))
	deploys := max(int(duration/(30*time.Second)), 1)
	faults := append(slices.Repeat([]fault{rollingDeploy}, deploys), roomPanic, serverKill)
	for _, i := range random.Perm(len(faults)) {
		pause := time.Second + time.Duration(random.Int64N(int64(2*time.Second)))
		events = append(events, event{fault: faults[i], pause: pause, order: random.Perm(serverCount)})
	}
	events[0].pause += warmUp
	return events
}

// follow carries out a schedule.
func (t *trial) follow(ctx context.Context, events []event) (err error) {
	for _, e := range events {
		if err := sleep(ctx, e.pause); err != nil {
			return err
		}
		switch e.fault {
		case roomPanic:
			err = t.panicRoom(ctx)
		case rollingDeploy:
			err = t.deploy(ctx, e.order)
		case serverKill:
			err = t.killServer(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// panicRoom has a bot create a public room that will panic, and waits until a bot has been told of the failure.
func (t *trial) panicRoom(ctx context.Context) error {
	slog.Info("soak: asking for a room that panics")
	before := t.tally.report().Panics
	t.bots[0].wantsPanic.Store(true)
	return await(ctx, "a room to panic", func() bool { return t.tally.report().Panics > before })
}

// deploy replaces every server in turn. It starts a new server, and then drains an old one.
func (t *trial) deploy(ctx context.Context, order []int) error {
	old := t.servers.serving()
	for _, i := range order {
		if err := t.servers.start(ctx); err != nil {
			return err
		}
		slog.Info("soak: draining a server", "server", old[i].number)
		t.tally.noteDrain(old[i].address, time.Now())
		if err := old[i].drain(ctx); err != nil {
			return err
		}
	}
	return nil
}

// killServer kills the server that runs the shared NATS, whose death is the hardest to survive. It starts another
// server, and waits until the bots of the dead one have given their matches up.
func (t *trial) killServer(ctx context.Context) error {
	var victim *child
	hasPlayers := func() bool {
		return slices.ContainsFunc(t.bots, func(b *bot) bool { return b.isPlayingAt(victim.address) })
	}
	err := await(ctx, "a bot to play on the server that runs NATS", func() bool {
		victim = t.servers.natsHost()
		return victim != nil && hasPlayers()
	})
	if err != nil {
		return err
	}

	slog.Info("soak: killing a server", "server", victim.number)
	t.tally.noteKill(victim.address, time.Now())
	victim.kill()
	if err := t.servers.start(ctx); err != nil {
		return err
	}
	return await(ctx, "the bots to notice the kill", func() bool { return !hasPlayers() })
}
