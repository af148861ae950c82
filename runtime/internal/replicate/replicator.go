// Package replicate is the sending half of a server. For each snapshot it works out what every client lacks,
// and sends as much of that as the client's budget allows. [Replicator.Snapshot] shows the steps in order.
//
// The package uses these terms:
//   - A slot is the small number that stands for an entity on one client's connection.
//   - A [view] is the server's note of what one client sees of one entity. It is unrelated to wire.View, which
//     selects fields. To open a view is to give the entity a slot, and to close the view is to take the slot away.
//   - To review an entity is to decide again whether a client may see the entity, and then to open, close or update the
//     client's view to match. A scan reviews the entities near a player. See visibility.go and scan.go.
//   - An epoch of a slot begins when the entity is sent whole on the reliable stream. That part of a message is the
//     slot's opening. To reopen a slot is to send the entity whole again. See ordered_changes.go.
//   - Within an epoch, the changes to a stream channel follow on the stream. The entity's datagram channels go together
//     as a record, which is a delta from earlier records that the client has acknowledged. See record.go.
//   - A [track] holds which of a slot's records the client has acknowledged.
//   - A slot is pending while the client may lack a change to one of the slot's datagram channels.
//   - A view is plain if the client sees all the entity's datagram channels, and exactly their public fields.
//   - A [standIn] is a value that one client is sent in place of an older value which that client must not see.
//   - A client's predicted state is the exact values of the entities that it predicts. See predicted_state.go.
//   - A farewell is the last message to a client whose connection the server is closing.
//   - Work is an estimate of processor time. One unit is the time to encode one lane. See work.go.
//
// The package keeps no copy of any value for a client, apart from a rare [standIn] or [heldBaseline]. It remembers only
// which snapshots the client has, and reads those snapshots from the history that package entity keeps once for
// everybody. Package entity also defines the terms cell, sweep and journal.
package replicate

import (
	"cmp"
	"math"
	"slices"

	"github.com/netgen-go/netgen/internal/edit"
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/remote"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Config holds the settings of a [Replicator].
type Config struct {
	// Budget is the most payload bytes that one client is sent in a second.
	Budget int
	// Workers is the most goroutines that encode a snapshot.
	Workers int
}

// Replicator keeps all of one server's clients in step with its world.
type Replicator struct {
	world  *core.World
	limits snapshotLimits
	// clients lists the clients, in the order in which their connections were accepted.
	clients []*Client
	// viewers leads from each entity to the clients that see it.
	viewers viewerIndex
	// exact holds the values that go in predicted states.
	exact exactValues
	// edits holds the edits to blobs that this snapshot has found, for all the encoders to share.
	edits edit.Cache
	// views decides what each client sees.
	views viewUpdater
	// encoders turns what clients lack into bytes.
	encoders encoderPool
	// sending is scratch memory for the clients that are being sent a snapshot.
	sending []*Client
	// farewellWork is how much work the current tick has spent on the last messages of kicked clients.
	farewellWork int
}

// snapshotLimits is how much one snapshot may send and do.
type snapshotLimits struct {
	// bytes is what one client's budget gains with each snapshot.
	bytes int
	// work is how much processor time a snapshot may spend on sending entities whole, in the units of work.go.
	work int
}

// New returns a replicator with no clients. The world's rates and its spatial interest must have been set.
func New(w *core.World, config Config) *Replicator {
	const maxSnapshotBytes = 1 << 28 // keeps sums of budgets within an int of 32 bits
	snapshotBytes := int64(config.Budget) * int64(w.Clock.SnapshotTicks) / int64(w.Clock.TickRate)
	r := &Replicator{
		world: w,
		exact: newExactValues(w),
		limits: snapshotLimits{
			bytes: int(min(snapshotBytes, maxSnapshotBytes)) + 1,
			work:  max(workPerSecond/w.Clock.TickRate, minSnapshotWork),
		},
	}
	r.views = viewUpdater{world: w, space: w.Visibility.Space, viewers: &r.viewers, limits: r.limits}
	r.encoders.start(config.Workers, r.newEncoder)
	return r
}

func (r *Replicator) newEncoder() *encoder {
	e := &encoder{world: r.world, viewers: &r.viewers, exact: &r.exact, limits: r.limits}
	e.blobs.Cache = &r.edits
	return e
}

// Add starts to replicate to a connection that has just joined, and sends it the welcome.
func (r *Replicator) Add(conn *remote.Conn) *Client {
	clock := &r.world.Clock
	c := newClient(r.world, conn, message.Welcome{
		Peer:          conn.Player,
		TickRate:      clock.TickRate,
		SnapshotTicks: int(clock.SnapshotTicks),
		// If the current tick has a snapshot, that snapshot is still to come.
		Snapshot: clock.SnapshotOf(clock.Tick - 1),
	})
	if space := r.views.space; space != nil {
		c.viewpoints = space.ViewpointsOf(conn.Player)
	}
	at, _ := slices.BinarySearchFunc(r.clients, conn.Order, func(c *Client, order uint64) int {
		return cmp.Compare(c.conn.Order, order)
	})
	r.clients = slices.Insert(r.clients, at, c)
	return c
}

// Remove forgets a client whose connection has ended. Do not call it during a snapshot.
func (r *Replicator) Remove(c *Client) {
	r.clients = slices.DeleteFunc(r.clients, func(other *Client) bool { return other == c })
	r.viewers.removeClient(c)
}

// activeClients visits the clients whose connections have not ended.
func (r *Replicator) activeClients(yield func(*Client) bool) {
	for _, c := range r.clients {
		if c.conn.Active() && !yield(c) {
			return
		}
	}
}

// BeginTick resets the limit on the processor time that calls of [Replicator.Farewell] may use in one tick.
func (r *Replicator) BeginTick() { r.farewellWork = 0 }

// EndTick does one tick's share of forgetting the clients that have been removed.
func (r *Replicator) EndTick() { r.viewers.unlinkSome() }

// Snapshot takes the snapshot of the current tick, and sends it to every client.
func (r *Replicator) Snapshot() {
	store := r.world.Entities
	store.Sweep(r.world.Clock.Snapshot())
	r.world.Access.Seal(r.updateClients)
	store.Journal.Clear()
	r.send()
}

// updateClients reads the journal of changes, updates which entities each client sees, and marks what each client must
// be sent. An entity that has not changed costs nothing here, unless a visibility rule must be asked about it.
func (r *Replicator) updateClients() {
	journal := &r.world.Entities.Journal
	for _, e := range journal.Restructured {
		r.viewers.noteRestructured(e)
	}
	if space := r.views.space; space != nil {
		space.Update(journal)
	}

	spareWork := r.limits.work
	for c := range r.activeClients {
		if c.join.reviewed {
			r.views.update(c)
		} else {
			spareWork -= r.views.advanceJoin(c, spareWork)
		}
		r.views.dropHiddenCalls(c)
	}

	r.viewers.markChanges(journal)
	for c := range r.activeClients {
		c.translateLogs(r.limits.work)
	}
}

// send encodes each client's snapshot, on several goroutines if that pays. It then uses the connections from this
// goroutine alone, in a fixed order.
func (r *Replicator) send() {
	period := r.world.Clock.Duration(r.world.Clock.SnapshotTicks)
	for c := range r.activeClients {
		c.outgoing.room = c.conn.Transport.Room(period)
		c.listPredicted(&r.exact)
		r.sending = append(r.sending, c)
	}
	if space := r.views.space; space != nil {
		sortByPlace(r.sending, space.Radius)
	}

	r.encoders.encodeAll(r.sending)
	r.edits.Clear()
	for _, e := range r.encoders.encoders {
		r.viewers.markResting(e.settled)
		e.settled = e.settled[:0]
	}

	for _, c := range r.sending {
		c.transmit()
		c.reportShortage(r.world)
	}
	clear(r.sending)
	r.sending = r.sending[:0]
}

// sortByPlace puts players who are near each other next to each other in the list, so that an entity which both see
// is fetched into the processor's cache only once. The order runs along strips that are two radii wide.
func sortByPlace(clients []*Client, radius float32) {
	for _, c := range clients {
		if points := c.viewpoints.Points; len(points) > 0 {
			strip := float32(math.Floor(float64(points[0].Y / (2 * radius))))
			c.sortKey = entity.Point{X: points[0].X, Y: strip}
		}
	}
	slices.SortFunc(clients, func(a, b *Client) int {
		return cmp.Or(cmp.Compare(a.sortKey.Y, b.sortKey.Y), cmp.Compare(a.sortKey.X, b.sortKey.X))
	})
}

// Visible visits the entities that a player sees. It also visits the entities that left the player's sight so recently
// that the client may still be drawing them. The server must have spatial interest.
func (r *Replicator) Visible(player protocol.Peer, visit func(*entity.Entity)) {
	for c := range r.activeClients {
		if c.player != player {
			continue
		}
		for e := range c.slots.entities {
			visit(e)
		}
		for _, gone := range c.closed.recent {
			visit(r.views.space.Entity(int(gone.entityIndex)))
		}
		return
	}
}
