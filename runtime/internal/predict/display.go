package predict

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/roster"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Frame is the moment that is being drawn.
type Frame struct {
	// Tick is the last tick that this machine simulated.
	Tick protocol.Tick
	// Alpha is how far the frame is from Tick to the next tick, from 0 to 1. It is negative if Tick began early.
	Alpha float64
	// InterpolationTick is the fractional tick in the past at which a client draws what it does not predict.
	InterpolationTick float64
	// Time is the machine's uptime, by which corrections fade.
	Time time.Duration
}

// Display works out the value to draw for each cell of an interpolate or reconcile channel.
//
// Each value is drawn either in the present or in the past: see [timelineOf] and families.go. On both timelines a
// correction appears gradually, and not as a jump.
type Display struct {
	Frame Frame
	// InputDelay is a client's [TickClock.InputDelay].
	InputDelay protocol.Tick

	store  *entity.Store
	clock  *timeline.Clock
	roster *roster.Roster
	faults *fault.Reporter
	policy *Policy
	cells  entity.PerCell[motion]
	// teleports holds what gameplay on this machine has teleported.
	teleports entity.PerEntity[teleports]
	// smoothing holds the settings of each channel, by number.
	smoothing []Smoothing
	pair      exactPair
	families  presentFamilies
	// isAnyAhead says that the last call of UpdateFamilies left some cell ahead.
	isAnyAhead bool
	// blenders holds scratch memory for each channel, by number. An element is nil until it is first needed.
	blenders []*blender
}

// teleports records the times that gameplay on this machine has teleported one entity.
type teleports struct {
	// lastOn is the tick of the last one.
	lastOn protocol.Tick
	// count leaves out the teleports in a replay.
	count uint32
}

// motion holds the past values of one cell that drawing and prediction need.
type motion struct {
	// samples holds the values that a client has received, oldest first.
	samples []sample
	// saved holds the live value as it was after each recent tick.
	saved savedValues
	// shown is the memory for the value that View returns. It is nil until it is first needed.
	shown      erased.Value
	correction correction
	remote     remoteWrite
	check      check
	// isAhead says that the cell would be drawn in the past, but a member of its family is drawn in the present.
	isAhead bool
}

// resetMotion forgets a cell's past, and keeps the memory. It clears every copy of the cell's value, because a copy's
// local fields may point at the game's memory.
func resetMotion(m *motion, c *entity.Cell) {
	m.samples = m.samples[:0]
	m.saved.reset(c.Channel.Type)
	m.correction.stop()
	m.remote.isLast = false
	m.isAhead = false
	m.check = check{authority: m.check.authority, uncorrected: m.check.uncorrected}
	copies := [...]erased.Value{
		m.shown, m.correction.wrong, m.correction.right, m.remote.value, m.check.authority, m.check.uncorrected,
	}
	for _, copied := range copies {
		if copied != nil {
			c.Channel.Type.Clear(copied)
		}
	}
}

func newDisplay(store *entity.Store, clock *timeline.Clock, players *roster.Roster, faults *fault.Reporter) *Display {
	d := &Display{
		store:     store,
		clock:     clock,
		roster:    players,
		faults:    faults,
		policy:    &Policy{},
		smoothing: make([]Smoothing, len(store.Tables)),
		cells:     entity.PerCell[motion]{Reset: resetMotion},
		blenders:  make([]*blender, len(store.Tables)),
	}
	d.cells.OnRecycle(store, resetMotion)
	return d
}

// View returns the value to draw for a cell, or nil if the cell is not to be drawn yet.
// The value lasts until the next call for the same cell.
func (d *Display) View(c *entity.Cell) erased.Value {
	if c.Entity.Parent != nil && d.isWaitingForAncestor(c.Entity) {
		return nil
	}
	if !c.Channel.Smoothed() {
		return c.Value
	}
	m := d.cells.Of(c)
	if d.timeline(c) == past {
		return d.viewInPast(c, m)
	}
	return d.viewInPresent(c, m)
}

// startView sets the value to draw to the live value, so that it has the local fields.
func (m *motion) startView(c *entity.Cell) {
	if m.shown == nil {
		m.shown = c.Channel.Type.New()
	}
	c.Channel.Type.Copy(m.shown, c.Value)
}

// viewInPresent takes the live value, and undoes the part of the last Step that the frame has yet to reach.
func (d *Display) viewInPresent(c *entity.Cell, m *motion) erased.Value {
	m.startView(c)
	before := m.saved.at(d.Frame.Tick - 1)
	if before != nil && d.teleports.Get(c.Entity).lastOn != d.Frame.Tick {
		after := m.saved.at(d.Frame.Tick)
		if after == nil {
			after = c.Value
		}
		c.Channel.Type.Shift(m.shown, after, before, 1-d.Frame.Alpha)
	}
	d.applyCorrection(c, m)
	return m.shown
}

// viewInPast interpolates between two samples. It returns nil if the cell is not to be drawn yet.
func (d *Display) viewInPast(c *entity.Cell, m *motion) erased.Value {
	m.startView(c)
	if point, found := d.pointToDraw(c, m); found {
		d.blend(c.Table, m.shown, point, d.fieldsOf(c.Entity))
	} else if d.isStillToAppear(c, m) {
		return nil
	}
	d.applyCorrection(c, m)
	return m.shown
}

func (d *Display) pointToDraw(c *entity.Cell, m *motion) (point between, found bool) {
	if m.isAhead {
		return d.extrapolate(c, m)
	}
	return d.interpolate(c, m)
}

// isStillToAppear reports whether a cell in the past has never been drawn, because the interpolation clock has not
// reached its first received value.
func (d *Display) isStillToAppear(c *entity.Cell, m *motion) bool {
	if d.roster.IsServer || m.correction.isUnderWay() || d.policy.Predicted(c.Entity) || c.Entity.Cause != 0 {
		return false
	}
	_, found := d.pointToDraw(c, m)
	return !found
}

// fieldsOf returns the fields that this machine has of an entity's channels.
func (d *Display) fieldsOf(e *entity.Entity) wire.View {
	if d.roster.IsServer {
		return wire.Whole
	}
	return e.FieldsFor(d.roster.Local)
}

// NoteTeleport says that gameplay on this machine has made an entity jump, so that it is not drawn on the way.
func (d *Display) NoteTeleport(e *entity.Entity, replaying bool) {
	noted := d.teleports.Of(e)
	noted.lastOn = d.clock.Tick
	if !replaying {
		noted.count++
	}
	for c := range e.Smoothed {
		if d.followsWriters(c) && d.mayWrite(c) {
			d.cells.Of(c).remote.isLast = false // a teleport is a write, even if the assignment is still to come
		}
	}
	d.StopFading(e)
}

// Teleports returns how many times gameplay on this machine has teleported an entity, apart from replays.
func (d *Display) Teleports(e *entity.Entity) uint32 { return d.teleports.Get(e).count }

// smoothedCells visits every cell of an interpolate or reconcile channel.
func (d *Display) smoothedCells(yield func(*entity.Cell) bool) {
	for _, table := range d.store.Tables {
		if !table.Channel.Smoothed() {
			continue
		}
		for c := range table.Unsorted {
			if !yield(c) {
				return
			}
		}
	}
}

// ReadLatest sets out to the newest value that a client has from the server, or on a server to the live value.
// It changes nothing else, so several goroutines may call it at once.
func (d *Display) ReadLatest(c *entity.Cell, out erased.Value) {
	// Start from the live value, so that the result has its local fields.
	c.Channel.Type.Copy(out, c.Value)
	if d.policy.Predicted(c.Entity) && !entity.IsLocalID(c.Entity.ID) {
		_ = c.Channel.Type.Store(out, &c.State, c.Entity.FieldsFor(d.roster.Local)) // it was checked when it arrived
	}
}

// ForgetOwnerFields zeroes the owner fields in every copy that is kept of an entity's smoothed values.
// Call it when the local player loses the entity.
func (d *Display) ForgetOwnerFields(e *entity.Entity) {
	for c := range e.Smoothed {
		if !c.Channel.HasOwnerFields() {
			continue
		}
		// Only a predicted cell needs its live value changed here. Any other cell is about to get the server's value,
		// and its watchers must see the old owner fields in that change.
		if c.Channel.Reconciled() && d.policy.Predicted(e) {
			zeroOwnerFields(c.Table, c.Value)
		}
		m := d.cells.Of(c)
		if m.correction.wrong != nil {
			zeroOwnerFields(c.Table, m.correction.wrong)
			zeroOwnerFields(c.Table, m.correction.right)
		}
		if m.remote.value != nil {
			zeroOwnerFields(c.Table, m.remote.value)
		}
		for _, saved := range m.saved {
			zeroOwnerFields(c.Table, saved.value)
		}
	}
}

// zeroOwnerFields sets a value's owner fields to zero. Generated code has no function for that, so it takes three
// steps: it writes out the public fields exactly, unpacks a zero state over every field, and reads the public fields
// back.
func zeroOwnerFields(table *entity.Table, v erased.Value) {
	valueType := table.Channel.Type
	public := wire.Whole.Public()
	var exact wire.Writer
	valueType.WriteExact(&wire.Packer{}, &exact, v, public)
	_ = valueType.Unpack(v, &table.Zero, public) // a zero state cannot fail
	r := wire.ReaderOn(exact.Bytes())
	valueType.ReadExact(&r, v, public)
}
