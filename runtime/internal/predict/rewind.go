package predict

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// ErrShortenedRewind marks the report of a rewind that stopped short of a player's lag. Package server exports it.
var ErrShortenedRewind = errors.New("a rewind was cut short")

// Rewinder does lag compensation. For the length of a callback, it replaces the live values of smoothed channels with
// the values that one player was seeing. Rewinds may be nested.
type Rewinder struct {
	// MaxTicks is the furthest that the server goes back. Zero turns its rewinds off.
	MaxTicks protocol.Tick
	// Visible visits the entities that a player's client may have been drawing. It is set only on a server with
	// spatial interest, where it saves rewinding the whole world.
	Visible func(viewer protocol.Peer, visit func(*entity.Entity))
	// PredictorOf returns what knows which entities a player's client predicts, or nil if the player is not connected.
	PredictorOf func(player protocol.Peer) Predictor

	display *Display
	faults  *fault.Reporter
	// moved lists the cells that have been rewound, in the order in which they were.
	moved []movedCell
	// present holds the live values of the moved cells, by channel number.
	present []erased.Stack
	// families is scratch memory for the families that the shooter draws in the present.
	families presentFamilies
	// lanes is scratch memory for two states from a cell's history.
	lanes []uint32
}

// Predictor is one client, as its server knows it.
type Predictor interface {
	// Predicts reports whether the client is being sent the exact state of an entity that its player does not own.
	Predicts(e *entity.Entity) bool
	// KnowsParents reports whether the client is told which entities have parents.
	KnowsParents() bool
}

// shooter is the player for whom a server rewinds.
type shooter struct {
	player protocol.Peer
	// client is nil if the player is not connected.
	client Predictor
}

// relationTo returns how the player's client stands to a cell, as far as the server knows.
func (s shooter) relationTo(c *entity.Cell) relation {
	machine := relation{owns: c.Entity.Owner == s.player}
	if c.Channel.Reconciled() {
		machine.predicts = machine.owns || s.client != nil && c.Entity.PredictForAll && s.client.Predicts(c.Entity)
	}
	if c.Channel.Shared() {
		stamp := c.Channel.Stamp(&c.State)
		isUnwritten := stamp[message.StampWrites] == 0
		machine.wroteLast = stamp[message.StampWriter] == uint32(s.player) || isUnwritten && machine.owns
	}
	return machine
}

func (s shooter) timeline(c *entity.Cell) drawnAt { return timelineOf(c.Channel, s.relationTo(c)) }

type movedCell struct {
	cell *entity.Cell
	// wasHidden is what the cell's Hidden was before the rewind.
	wasHidden bool
}

func newRewinder(display *Display, faults *fault.Reporter) *Rewinder {
	return &Rewinder{
		PredictorOf: func(protocol.Peer) Predictor { return nil },
		display:     display,
		faults:      faults,
		present:     make([]erased.Stack, len(display.store.Tables)),
	}
}

// AsDrawn runs look on a client or a host, with each interpolated value as it is being drawn.
func (r *Rewinder) AsDrawn(look func()) {
	defer r.restore(len(r.moved))
	d := r.display
	for c := range d.writtenCells {
		d.followWriter(c) // once a value has been rewound, gameplay's writes can no longer be told apart
	}
	for c := range d.smoothedCells {
		if d.timeline(c) == present {
			continue
		}
		r.keepPresent(c)
		shown := d.View(c)
		c.Hidden = shown == nil
		if shown != nil {
			c.Channel.Type.Copy(c.Value, shown)
		}
	}
	look()
}

// AsAimed is [Rewinder.AsDrawn] for a client's Step. It shows what was being drawn when the tick's commands were made,
// which was the input delay ago.
func (r *Rewinder) AsAimed(look func()) {
	frame := &r.display.Frame
	drawn := frame.InterpolationTick
	frame.InterpolationTick -= float64(r.display.InputDelay)
	r.AsDrawn(func() {
		frame.InterpolationTick = drawn
		look()
	})
}

// AsSeenBy runs look on the server, with each value as a player was drawing it. That player sees the world lag ticks in
// the past.
func (r *Rewinder) AsSeenBy(player protocol.Peer, lag float64, look func()) {
	defer r.restore(len(r.moved))
	lag = r.limitLag(player, lag)
	if lag > 0 {
		clock := r.display.clock
		seenSnapshot := (float64(clock.Tick) - lag) / float64(clock.SnapshotTicks)
		r.moveAll(shooter{player: player, client: r.PredictorOf(player)}, seenSnapshot)
	}
	look()
}

// limitLag shortens a lag to what MaxTicks and the history allow, and reports it if the lag had to be shortened.
func (r *Rewinder) limitLag(player protocol.Peer, lag float64) float64 {
	if r.MaxTicks == 0 {
		return 0
	}
	clock := r.display.clock
	sinceLastSnapshot := clock.Tick - clock.TickOf(r.display.store.Journal.Swept)
	furthest := float64(min(r.MaxTicks, sinceLastSnapshot+(limits.History-1)*clock.SnapshotTicks))
	if lag <= furthest {
		return lag
	}

	r.faults.Counts.ShortenedRewinds++
	if r.faults.Due("Rewind", "") {
		tickMillis := 1000 / float64(clock.TickRate)
		r.faults.Defer(fmt.Errorf(
			"%w: peer %d saw the world %.0f ms ago, and MaxRewind and %d snapshots of history allow %.0f ms",
			ErrShortenedRewind, player, lag*tickMillis, limits.History-1, furthest*tickMillis))
	}
	return furthest
}

// moveAll gives each cell that a player interpolates its value at a past snapshot, which may be fractional.
func (r *Rewinder) moveAll(viewer shooter, snapshot float64) {
	r.families.reset()
	if r.display.store.HasFamilies() && viewer.client != nil && viewer.client.KnowsParents() {
		r.eachDrawn(viewer.player, func(c *entity.Cell) {
			if viewer.timeline(c) == present {
				r.families.add(c)
			}
		})
	}
	r.eachDrawn(viewer.player, func(c *entity.Cell) { r.move(c, viewer, snapshot) })
}

// eachDrawn visits the smoothed cells that a player's client may have been drawing.
func (r *Rewinder) eachDrawn(player protocol.Peer, visit func(*entity.Cell)) {
	if r.Visible == nil {
		for c := range r.display.smoothedCells {
			visit(c)
		}
		return
	}
	r.Visible(player, func(e *entity.Entity) {
		for c := range e.Smoothed {
			visit(c)
		}
	})
}

func (r *Rewinder) move(c *entity.Cell, viewer shooter, snapshot float64) {
	// A cell's history from before a change of parent may be in other coordinates.
	hasNewParent := c.Entity.ReparentedAt > r.display.store.Journal.Swept && !c.Fresh()
	if viewer.timeline(c) == present || r.families.includes(c) || hasNewParent {
		return
	}
	r.keepPresent(c)
	c.Hidden = c.Fresh() || snapshot < float64(c.FirstSnapshot)
	if !c.Hidden {
		r.display.blend(c.Table, c.Value, r.historyAt(c, snapshot), wire.Whole)
	}
}

// historyAt returns the point in a cell's history that a client was drawing at a fractional snapshot.
func (r *Rewinder) historyAt(c *entity.Cell, snapshot float64) between {
	clock := r.display.clock
	newest := r.display.store.Journal.Swept
	oldest := max(c.FirstSnapshot, c.Entity.ReparentedAt, newest-min(newest, limits.History-1))
	at := min(max(snapshot, float64(oldest)), float64(newest))
	from := timeline.Snapshot(at)
	to := timeline.Snapshot(math.Ceil(at))
	fraction := at - math.Floor(at)

	// A client draws a channel that has an interval one interval late, moving towards the channel's last change.
	if interval := clock.SnapshotOf(intervalTicks(clock, c.Channel)); interval > 0 {
		to = from
		for to > oldest && from-to < interval && !r.changedIn(c, to) {
			to--
		}
		from = max(to-1, oldest)
		fraction = min((at-float64(to))/float64(interval), 1)
	}
	if to == c.Entity.TeleportedAt {
		fraction = 0
	}
	toLanes, fromLanes := c.LanesAt(to, from, &r.lanes)
	return between{from: fromLanes, to: toLanes, anchor: fromLanes, fraction: fraction}
}

// changedIn reports whether a cell's state in a snapshot differs from its state in the snapshot before.
func (r *Rewinder) changedIn(c *entity.Cell, at timeline.Snapshot) bool {
	after, before := c.LanesAt(at, at-1, &r.lanes)
	return !slices.Equal(after, before)
}

func (r *Rewinder) keepPresent(c *entity.Cell) {
	r.present[c.Table.Number].Push(c.Channel.Type, c.Value)
	r.moved = append(r.moved, movedCell{cell: c, wasHidden: c.Hidden})
	r.display.store.Rewound = true
}

// restore gives the cells in r.moved[keep:] their present values again.
func (r *Rewinder) restore(keep int) {
	for _, moved := range slices.Backward(r.moved[keep:]) {
		c := moved.cell
		r.present[c.Table.Number].Pop(c.Channel.Type, c.Value)
		c.Hidden = moved.wasHidden
	}
	r.moved = r.moved[:keep]
	r.display.store.Rewound = keep > 0
}
