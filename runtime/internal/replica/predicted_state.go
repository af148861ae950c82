package replica

import (
	"errors"
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/predict"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/wire"
)

var (
	errNoBaseline   = errors.New("its predicted state changes something that the client does not have")
	errLargeState   = errors.New("its predicted state is over the limit")
	errNotPredicted = errors.New("its predicted state has a channel that cannot be predicted")
)

// PredictedStates decodes one server's predicted states, and keeps those that the server may use as baselines.
type PredictedStates struct {
	world   *core.World
	version message.Version
	pieces  pieceJoiner
	// kept holds the states that have arrived whole, oldest first. It starts with an empty state for snapshot zero.
	kept []*predict.ExactState
	// spare holds states whose memory can be used again.
	spare []*predict.ExactState

	// The remaining fields are scratch memory.

	reader wire.Reader
	values message.ValueCoder
	value  wire.State
}

func newPredictedStates(w *core.World, version message.Version) PredictedStates {
	return PredictedStates{world: w, version: version, kept: []*predict.ExactState{{}}}
}

// Newest returns the newest state that has arrived whole. It is valid until the next call of Receive.
func (p *PredictedStates) Newest() *predict.ExactState { return p.kept[len(p.kept)-1] }

// ageAt returns the [message.Ack.StateAge] for an acknowledgement whose newest datagram belongs to a snapshot.
func (p *PredictedStates) ageAt(snapshot timeline.Snapshot) timeline.Snapshot {
	newest := p.Newest().At
	if newest == 0 || newest > snapshot {
		return message.NoState
	}
	return min(snapshot-newest, message.NoState)
}

// Receive takes a datagram's piece of the state of a snapshot. It ignores the piece if a later state has arrived whole.
// It returns an error, and keeps nothing of the state, if the state is malformed.
func (p *PredictedStates) Receive(at timeline.Snapshot, piece message.PredictedPiece) error {
	if piece.Count == 0 || at <= p.Newest().At {
		return nil
	}
	if piece.Unchanged {
		p.Newest().At = at
		return nil
	}
	data, isWhole := p.pieces.add(at, piece)
	if !isWhole {
		return nil
	}

	next := p.takeSpare()
	next.Reset(at)
	p.reader = wire.ReaderOn(data)
	// The server never goes back to an older baseline, so only the states from this baseline on are worth keeping.
	oldestUseful := at
	if p.version == message.Version1 {
		p.world.Taps.PredictedState(data)
		p.readWhole(next)
	} else {
		oldestUseful = p.readChanges(next)
	}
	if err := p.reader.Finish(); err != nil {
		p.spare = append(p.spare, next)
		return err
	}
	p.forgetBefore(oldestUseful)
	p.kept = append(p.kept, next)
	return nil
}

func (p *PredictedStates) takeSpare() *predict.ExactState {
	if len(p.spare) == 0 {
		return &predict.ExactState{}
	}
	state := p.spare[len(p.spare)-1]
	p.spare = p.spare[:len(p.spare)-1]
	return state
}

func (p *PredictedStates) forgetBefore(snapshot timeline.Snapshot) {
	old := 0
	for old < len(p.kept) && p.kept[old].At < snapshot {
		old++
	}
	p.spare = append(p.spare, p.kept[:old]...)
	p.kept = slices.Delete(p.kept, 0, old)
}

// readChanges reads a state of wire version 2. It returns the oldest snapshot that a later state may be based on.
func (p *PredictedStates) readChanges(next *predict.ExactState) (oldestUseful timeline.Snapshot) {
	r := &p.reader
	header := message.ReadPredictedHeader(r)
	next.LeftOut = header.LeftOut
	oldestUseful = next.At - min(next.At, limits.History-1)
	var baseline *predict.ExactState
	var unread []predict.ExactEntity
	if header.BaselineAge != 0 {
		oldestUseful = next.At - header.BaselineAge
		// Each datagram that says "unchanged" raises the newest state's At. So the baseline is the first kept state
		// whose At is not below the snapshot that the server names.
		at := slices.IndexFunc(p.kept, func(s *predict.ExactState) bool { return s.At >= oldestUseful })
		if at < 0 {
			r.Fail(errNoBaseline)
			return 0
		}
		baseline = p.kept[at]
		unread = baseline.Entities
	}

	for slot, op := range message.ReadPredictedSlots(r) {
		for len(unread) > 0 && unread[0].Slot < slot {
			next.CopyEntity(baseline, &unread[0])
			unread = unread[1:]
		}
		isInBaseline := len(unread) > 0 && unread[0].Slot == slot
		switch {
		case op == message.PredictedPut:
			p.readEntity(next, slot, message.ReadPredictedEntity(r, p.version))
		case op == message.PredictedChange && isInBaseline:
			next.CopyEntity(baseline, &unread[0])
			p.readChangedValues(next)
		case op == message.PredictedChange:
			r.Fail(errNoBaseline)
		}
		if isInBaseline {
			unread = unread[1:]
		}
		p.checkSize(next)
	}
	for i := range unread {
		next.CopyEntity(baseline, &unread[i])
	}
	p.checkSize(next)
	return oldestUseful
}

func (p *PredictedStates) checkSize(state *predict.ExactState) {
	if len(state.Entities) > limits.MaxPredicted || len(state.Lanes) > limits.MaxPredictedLanes {
		p.reader.Fail(errLargeState)
	}
}

// readWhole reads a state of wire version 1.
func (p *PredictedStates) readWhole(next *predict.ExactState) {
	for listed := range message.ReadPredictedState(&p.reader) {
		p.readEntity(next, 0, listed)
	}
}

// readEntity adds an entity to a state, and reads its list of channels.
func (p *PredictedStates) readEntity(next *predict.ExactState, slot int, listed message.PredictedEntity) {
	added := predict.ExactEntity{Slot: slot, ID: listed.ID, Own: listed.Own, Parent: listed.Parent}
	if listed.Teleported {
		added.TeleportedAt = next.At - min(listed.TeleportAge, next.At)
	}
	next.AddEntity(added)

	tables := p.world.Entities.Tables
	for number := range message.ReadList(&p.reader, len(tables)) {
		ch := tables[number].Channel
		switch {
		case p.version == message.Version1 && ch.Reconciled():
			ch.Exact().ReadWhole(&p.reader, next.AddValue(tables[number]), listed.Fields())
		case p.version >= message.Version2 && (ch.Reconciled() || ch.Command != nil):
			p.readDelta(ch, next.AddValue(tables[number]), listed.Fields())
		default:
			p.reader.Fail(errNotPredicted)
			return
		}
	}
}

// readChangedValues applies the changes to the last entity of a state.
func (p *PredictedStates) readChangedValues(next *predict.ExactState) {
	changed := &next.Entities[len(next.Entities)-1]
	values := next.ValuesOf(changed)
	for _, v := range values {
		if len(values) == 1 || p.reader.Bool() {
			p.readDelta(v.Table.Channel, next.LanesOf(v), changed.Fields())
		}
	}
}

// readDelta applies one channel's delta to its lanes.
func (p *PredictedStates) readDelta(ch *entity.Channel, lanes []uint32, fields wire.View) {
	p.world.Taps.PredictedDelta(ch, fields, &p.reader)
	p.value.Lanes = lanes
	p.values.Read(&p.reader, ch.PredictedShape(), &p.value, &p.value, fields)
}
