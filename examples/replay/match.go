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
	// patience is how long joining and the last deliveries may take, on the worst link allowed.
	patience = 10 * time.Minute
)

// match is a server that plays a trace, one trace tick a snapshot, and a client that watches.
type match struct {
	movement *trace.Trace
	server   *server.Server
	client   *client.Client
	received *timeline

	movers map[int64]world.Entity
	played int
	err    error
}

func newMatch(movement *trace.Trace) (*match, error) {
	m := &match{movement: movement, movers: map[int64]world.Entity{}, received: &timeline{}}
	var err error
	m.server, err = server.New(Protocol, server.Config{TickRate: tickRate, SnapshotRate: tickRate, Budget: 1 << 20, Timeout: patience, Step: m.step})
	if err != nil {
		return nil, err
	}
	m.client, err = client.New(Protocol, client.Config{Timeout: patience, Setup: m.received.watch})
	return m, err
}

// step waits for the client, so that it can see every tick.
func (m *match) step(w *world.World) {
	if m.played == len(m.movement.Ticks) || m.client.State() != client.Connected {
		return
	}
	if m.played == 0 {
		m.received.first = w.Tick()
	}
	absent := maps.Clone(m.movers)
	for _, row := range m.movement.Ticks[m.played] {
		body := Body{Pos: row.Pos, Yaw: row.Yaw, Pitch: row.Pitch}
		if e, ok := m.movers[row.ID]; ok {
			*BodyChannel.Get(e) = body
			delete(absent, row.ID)
			continue
		}
		e, err := w.Spawn(world.Server, BodyChannel.With(body), LabelChannel.With(Label{row.ID}))
		m.movers[row.ID], m.err = e, errors.Join(m.err, err)
	}
	for _, id := range slices.Sorted(maps.Keys(absent)) {
		m.err = errors.Join(m.err, absent[id].Despawn())
		delete(m.movers, id)
	}
	m.played++
}

// over reports whether the match has failed, or the client has all of the last tick.
func (m *match) over() bool {
	if m.failure() != nil {
		return true
	}
	if m.played < len(m.movement.Ticks) {
		return false
	}
	peers := m.server.Stats().Peers
	return len(peers) == 1 && peers[0].Pending == 0 && peers[0].Unread == 0
}

func (m *match) failure() error { return errors.Join(m.err, m.client.Err()) }

func (m *match) playSimulated(opts options) error {
	network := nettest.New(m.server, opts.Seed)
	network.Join(m.client, nettest.Link{Delay: opts.RTT / 2, Loss: opts.Loss / 100})
	err := network.Until(patience+time.Duration(len(m.movement.Ticks))*time.Second/tickRate, m.over)
	return errors.Join(err, m.failure())
}
