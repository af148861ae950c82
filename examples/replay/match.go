package main

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/netgen-go/netgen/examples/replay/trace"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	tickRate = 20
	// timeout is the time allowed for the client to join and to receive the last ticks. It is long enough for the
	// worst link that the flags allow.
	timeout = 10 * time.Minute
)

// match is a server that plays a trace, and a client that watches. Each tick of the trace gets a snapshot of its own.
type match struct {
	movement *trace.Trace
	// smooth says that each entity has a SmoothBody, and not a Body.
	smooth bool
	server *server.Server
	client *client.Client
	// received holds what the client has received.
	received *timeline

	// entities maps an ID in the trace to the server's entity.
	entities map[int64]world.Entity
	// ticksPlayed is how many of the trace's ticks the server has played.
	ticksPlayed int
	// err collects the failures of spawns and despawns.
	err error
}

func newMatch(movement *trace.Trace, smooth bool) (*match, error) {
	m := &match{movement: movement, smooth: smooth, entities: map[int64]world.Entity{}, received: &timeline{}}
	var err error
	m.server, err = server.New(Protocol, server.Config{
		TickRate:     tickRate,
		SnapshotRate: tickRate,
		Budget:       1 << 20,
		Timeout:      timeout,
		Step:         m.step,
	})
	if err != nil {
		return nil, err
	}
	m.client, err = client.New(Protocol, client.Config{Timeout: timeout, Setup: m.received.watch})
	return m, err
}

// step plays the trace's next tick. Play starts only once the client has connected, so that the client sees every tick.
func (m *match) step(w *world.World) {
	if m.ticksPlayed == len(m.movement.Ticks) || m.client.State() != client.Connected {
		return
	}
	if m.ticksPlayed == 0 {
		m.received.firstTick = w.Tick()
	}

	absent := maps.Clone(m.entities)
	for _, row := range m.movement.Ticks[m.ticksPlayed] {
		m.place(w, row)
		delete(absent, row.ID)
	}
	for _, id := range slices.Sorted(maps.Keys(absent)) {
		m.err = errors.Join(m.err, absent[id].Despawn())
		delete(m.entities, id)
	}
	m.ticksPlayed++
}

// place moves a row's entity, or spawns the entity if it is new.
func (m *match) place(w *world.World, row trace.Row) {
	e, exists := m.entities[row.ID]
	if !exists {
		var err error
		e, err = w.Spawn(world.Server, LabelChannel.With(Label{ID: row.ID}))
		m.entities[row.ID] = e
		m.err = errors.Join(m.err, err)
	}
	body := Body{Pos: row.Pos, Yaw: row.Yaw, Pitch: row.Pitch}
	if m.smooth {
		m.err = errors.Join(m.err, SmoothBodyChannel.Set(e, SmoothBody(body)))
	} else {
		m.err = errors.Join(m.err, BodyChannel.Set(e, body))
	}
}

// over reports whether the match has failed, or the client has received all of the last tick.
func (m *match) over() bool {
	if m.failure() != nil {
		return true
	}
	if m.ticksPlayed < len(m.movement.Ticks) {
		return false
	}
	peers := m.server.Stats().Peers
	return len(peers) == 1 && peers[0].Pending == 0 && peers[0].Unread == 0
}

func (m *match) failure() error { return errors.Join(m.err, m.client.Err()) }

// playSimulated plays the match on a simulated network, in virtual time.
func (m *match) playSimulated(opts options) error {
	network := nettest.New(m.server, opts.Seed)
	network.Join(m.client, nettest.Link{Delay: opts.RTT / 2, Loss: opts.Loss / 100})
	length := time.Duration(len(m.movement.Ticks)) * time.Second / tickRate
	err := network.Until(length+timeout, m.over)
	return errors.Join(err, m.failure())
}
