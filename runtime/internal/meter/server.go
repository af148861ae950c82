package meter

import (
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Server counts what a server sends and receives. Each goroutine that encodes snapshots has a [Counter] of its own,
// so metering needs no locks and does not keep the server to one core.
type Server struct {
	world    *core.World
	counters []*Counter
	// own counts what is sent from the server's own goroutine, outside the encoding of snapshots.
	own *Counter
	// received holds the bits that clients have sent, by the name of the RPC, command or channel.
	received map[string]uint64
}

// NewServer returns a meter that has counted nothing.
func NewServer(w *core.World) *Server {
	m := &Server{world: w, received: map[string]uint64{}}
	m.own = m.NewCounter()
	return m
}

// NewCounter returns a counter for one goroutine.
func (m *Server) NewCounter() *Counter {
	c := &Counter{
		tables:     m.world.Entities.Tables,
		entityBits: map[sighting]uint64{},
		snapshots:  map[protocol.Peer]uint64{},
		events:     map[protocol.Peer]uint64{},
	}
	m.counters = append(m.counters, c)
	return c
}

// Received counts some bits that a client sent.
func (m *Server) Received(name string, bits int) { m.received[name] += uint64(bits) }

// Reply counts a reply as it is queued. It cannot be counted later, because a reply's frame does not name its method.
func (m *Server) Reply(to *rpc.Link, method *rpc.Entry, payload []byte) {
	if to.Serves && to != m.world.RPC.Loopback {
		m.own.events[to.Peer]++
		m.own.tally.addPayload(method, message.Reply, to.View(method), payload)
	}
}

// Take returns all that has been counted since the last call, apart from Bytes. No counter may be in use meanwhile.
func (m *Server) Take() status.Traffic {
	traffic := newTraffic()
	traffic.Received = m.received
	m.received = map[string]uint64{}

	// One client's snapshots may have been encoded by different goroutines, so add up before finding the largest.
	entityBits := map[sighting]uint64{}
	snapshots := map[protocol.Peer]uint64{}
	events := map[protocol.Peer]uint64{}
	for _, c := range m.counters {
		c.tally.moveTo(&traffic)
		addAll(entityBits, c.entityBits)
		addAll(snapshots, c.snapshots)
		addAll(events, c.events)
		clear(c.entityBits)
		clear(c.snapshots)
		clear(c.events)
	}

	traffic.Entities = map[protocol.ID]uint64{}
	for seen, bits := range entityBits {
		traffic.Entities[seen.id] = max(traffic.Entities[seen.id], bits)
	}
	for _, n := range snapshots {
		traffic.Snapshots = max(traffic.Snapshots, n)
	}
	for _, n := range events {
		traffic.ReliableEvents = max(traffic.ReliableEvents, n)
	}
	return traffic
}

// Counter counts what one goroutine encodes. It implements the Observer interface of package replicate.
type Counter struct {
	tables []*entity.Table
	tally  tally
	// entityBits holds the bits that each client was sent about each entity.
	entityBits map[sighting]uint64
	// snapshots counts the snapshots that each client was sent.
	snapshots map[protocol.Peer]uint64
	// events counts the reliable frames that each client was sent.
	events map[protocol.Peer]uint64
}

// sighting is a pair of a player and an entity, for counting the bits that the player was sent about the entity.
type sighting struct {
	player protocol.Peer
	id     protocol.ID
}

func (c *Counter) addToEntity(player protocol.Peer, id protocol.ID, bits int) {
	if bits > 0 {
		c.entityBits[sighting{player: player, id: id}] += uint64(bits)
	}
}

// Snapshot counts one snapshot.
func (c *Counter) Snapshot(to protocol.Peer) { c.snapshots[to]++ }

// Delta counts the delta of a cell, which r is at the start of.
func (c *Counter) Delta(to protocol.Peer, cell *entity.Cell, base *wire.Baseline, fields wire.View, r wire.Reader) {
	c.addToEntity(to, cell.Entity.ID, c.tally.addDelta(cell.Channel, base, fields, r))
}

// PredictedDelta counts the delta of a cell in a predicted state, which r is at the start of.
func (c *Counter) PredictedDelta(to protocol.Peer, cell *entity.Cell, fields wire.View, r wire.Reader) {
	c.addToEntity(to, cell.Entity.ID, c.tally.addPredictedDelta(cell.Channel, fields, r))
}

// PredictedState counts a predicted state of wire version 1. The map says how the client numbers the channels.
func (c *Counter) PredictedState(to protocol.Peer, channels *message.IDMap, state []byte) {
	c.tally.addPredictedState(state, c.tables, channels, func(id protocol.ID, bits int) {
		c.addToEntity(to, id, bits)
	})
}

// Frames counts the calls and the entries of logs in a run of frames.
func (c *Counter) Frames(to *rpc.Link, run []byte, reliable bool) {
	for f := range message.QueuedFrames(run) {
		if f.Kind == message.Reply {
			continue // Server.Reply has counted this frame
		}
		method := to.EntryOf(f)
		if method == nil {
			continue
		}
		if reliable {
			c.events[to.Peer]++
		}
		c.tally.addPayload(method, f.Kind, to.View(method), f.Payload)
	}
}
