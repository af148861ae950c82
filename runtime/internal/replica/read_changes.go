package replica

import (
	"errors"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

var errNeverSent = errors.New("it has a change to a value that was never sent")

// Changes is one message from the server's reliable stream, read and checked but not yet applied.
type Changes struct {
	Snapshot timeline.Snapshot
	// ToggledPeers lists the players who have joined or left.
	ToggledPeers []protocol.Peer
	// Frames is the message's run of RPC frames.
	Frames []byte

	// closed lists the epochs that the message ends, either by closing the slot or by sending an entity whole again.
	closed  []closing
	opened  []opening
	updated []update
}

type closing struct {
	epoch *epoch
	// handedOff says that the entity goes on in another zone.
	handedOff bool
}

// opening is an entity that a message sends whole, which starts an epoch.
type opening struct {
	message.Opening
	epoch *epoch
	// values holds all the entity's channels.
	values []channelValue
	// isRenewal says that the slot already held this entity, which the server is sending whole again.
	isRenewal bool
	// isReparented says that the client has the entity, and that the game has since changed its parent.
	isReparented bool
	// isCarried says that the game has changed the parent of one of the entity's ancestors.
	isCarried bool
}

// update is a change to one stream channel.
type update struct {
	epoch *epoch
	// index is the channel's place in [epoch.streamTables].
	index int
	value channelValue
}

type channelValue struct {
	table *entity.Table
	state wire.State
}

// ReadChanges reads and checks a message of ordered changes. After an error the connection must end.
func (s *Source) ReadChanges(data []byte) (*Changes, error) {
	r := s.staging.begin(data)
	if s.version >= message.Version2 {
		s.staging.allowEdits()
	}
	at, toggled, err := s.changes.Begin(r)
	if err != nil {
		return nil, err
	}
	if len(s.Peers) > protocol.MaxPeers {
		return nil, errors.New("it has named too many peers")
	}

	m := &Changes{Snapshot: at, ToggledPeers: toggled}
	for slot, op := range s.changes.Slots(r) {
		current := s.epochs.current(slot)
		if current != nil && op != message.OpUpdate {
			m.closed = append(m.closed, closing{epoch: current, handedOff: op == message.OpHandOff})
		}
		switch {
		case op == message.OpOpen:
			m.opened = append(m.opened, s.readOpening(r, slot, at, current))
		case current == nil || op == message.OpHandOff && s.others == nil:
			r.Fail(errEmptySlot)
		case op == message.OpUpdate:
			s.readUpdate(r, current, m)
		}
	}
	m.Frames = message.ReadFrames(r)
	if err := r.Finish(); err != nil {
		return nil, err
	}
	return m, s.checkIDs(m)
}

// readOpening reads an entity that is sent whole. The parameter ending is the slot's epoch until now, or nil.
func (s *Source) readOpening(r *wire.Reader, slot int, at timeline.Snapshot, ending *epoch) opening {
	o := opening{Opening: s.changes.Opening(r)}
	ep := &epoch{slot: slot, id: o.ID, fields: wire.Whole, openedAt: at, appliedAt: at, opening: record{at: at}}
	if o.Owner != s.world.Roster.Local {
		ep.fields = wire.Whole.Public()
	}

	tables := s.world.Entities.Tables
	for number := range message.ReadList(r, len(tables)) {
		table := tables[number]
		base := &table.Zero
		if s.changes.ChannelIsFromLast(r, table.Channel.Shape.Blobs > 0) {
			if ending == nil || ending.id != o.ID || !slices.Contains(ending.streamTables, table) {
				r.Fail(errNeverSent)
				break
			}
			base = ending.streamState(slices.Index(ending.streamTables, table))
		}
		v := s.staging.readValue(table, base, ep.fields)
		o.values = append(o.values, v)
		if table.Channel.Policy.OnStream() {
			ep.streamTables = append(ep.streamTables, table)
		} else {
			ep.datagramTables = append(ep.datagramTables, table)
			ep.usesFar = ep.usesFar || table.Channel.Shape.UsesFar
			ep.opening.lanes = append(ep.opening.lanes, v.state.Lanes...)
		}
	}
	ep.streamed[0].set(at, 0, ep.opening.lanes)
	o.epoch = ep
	return o
}

func (s *Source) readUpdate(r *wire.Reader, ep *epoch, m *Changes) {
	for i, table := range ep.streamTables {
		base := &table.Zero
		switch s.changes.StreamChange(r) {
		case message.Unchanged:
			continue
		case message.ChangedFromLast:
			base = ep.streamState(i)
		}
		m.updated = append(m.updated, update{epoch: ep, index: i, value: s.staging.readValue(table, base, ep.fields)})
	}
	if s.changes.HasRecord(r) {
		at := m.Snapshot
		s.staging.readRecord(ep, at, ep.streamed[0].asBaselineFor(at), ep.streamed[1].asBaselineFor(at), nil)
	}
}

// checkIDs makes sure that after a message every entity will be in exactly one slot, and that there will be a root.
func (s *Source) checkIDs(m *Changes) error {
	// hasSlot says whether each entity that the message has opened or closed so far has a slot. For any other entity,
	// s.epochs has the answer.
	hasSlot := make(map[protocol.ID]bool, len(m.opened))
	for _, c := range m.closed {
		hasSlot[c.epoch.id] = false
	}
	if !s.hasWorld {
		hasSlot[entity.RootID] = false
	}
	for _, o := range m.opened {
		taken, changed := hasSlot[o.ID]
		if !changed {
			taken = s.Lists(o.ID)
		}
		if taken || o.ID == 0 || entity.IsLocalID(o.ID) {
			return errors.New("it puts an entity in two slots")
		}
		hasSlot[o.ID] = true
	}
	// A zone sends the root only to the players whose home it is.
	if hasRoot, changed := hasSlot[entity.RootID]; changed && !hasRoot && s.others == nil {
		return errors.New("it leaves out the root entity")
	}
	return nil
}
