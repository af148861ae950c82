package client

import (
	"errors"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/frame"
	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// message is one snapshot's ordered changes, read and checked but not yet applied.
type message struct {
	at      store.Snapshot
	peers   []world.Peer // who joined or left
	closed  []*replica
	opened  []opening
	updated []update
	items   []byte
}

type opening struct {
	replica    *replica
	id         world.ID
	owner      world.Peer
	prefab     uint32
	teleported bool
	// cause and bornAt are set if the client may have spawned it already.
	cause  world.ID
	bornAt world.Tick
	values []value
}

type update struct {
	replica *replica
	value
}

type value struct {
	table *store.Table
	state wire.State
}

func (c *Client) receiveMessage(data []byte) error {
	if c.welcome.Peer == 0 {
		return c.receiveWelcome(data)
	}
	m, err := c.readMessage(data)
	if err == nil {
		err = c.checkIDs(m)
	}
	if err != nil {
		return frame.Malformed("a message from the server: %v", err)
	}
	c.applyMessage(m)
	if c.state == Connecting {
		x := c.store.Exchange
		c.state, c.link = Connected, x.NewLink(world.Server, false)
		x.Server = c.link
		c.clock.start(c.welcome.TickRate, c.tickAt(c.newest), x.Now)
	}
	return c.notify(m.at, m.items)
}

func (c *Client) receiveWelcome(data []byte) error {
	welcome, err := frame.ParseWelcome(data)
	if err != nil {
		return err
	}
	c.welcome, c.framedAt, c.newest = welcome, store.Snapshot(welcome.Snapshot), store.Snapshot(welcome.Snapshot)
	c.store.Local, c.store.TickRate = welcome.Peer, welcome.TickRate
	c.store.SnapshotTicks = world.Tick(welcome.Interval)
	c.start(welcome.Snapshot)
	return nil
}

func (c *Client) readMessage(data []byte) (*message, error) {
	r := c.staged.start(data)
	gap := r.Count()
	if gap >= frame.MaxSnapshot-uint64(c.framedAt) {
		return nil, errFuture
	}
	m := &message{at: c.framedAt + store.Snapshot(gap) + 1}
	var peer world.Peer
	for gap := r.Count(); gap != 0; gap = r.Count() {
		if peer += world.Peer(gap); len(m.peers) == 2*protocol.MaxPeers {
			return nil, errors.New("it names too many peers")
		}
		m.peers = append(m.peers, peer)
	}
	if len(c.store.Peers) > protocol.MaxPeers {
		return nil, errors.New("it has named too many peers")
	}
	const end = protocol.MaxVisible
	for slot := r.Next(-1, end); slot < end; slot = r.Next(slot, end) {
		op, current := frame.Op(r.Take(frame.OpBits)), c.live(slot)
		if current != nil && op != frame.OpUpdate {
			m.closed = append(m.closed, current)
		}
		switch {
		case op == frame.OpOpen:
			m.opened = append(m.opened, c.readOpen(r, slot, m.at))
		case current == nil || op > frame.OpUpdate:
			r.Fail(errNoEntity)
		case op == frame.OpUpdate:
			c.readUpdate(r, current, m)
		}
	}
	m.items = frame.ReadItems(r)
	return m, r.Finish()
}

func (c *Client) readOpen(r *wire.Reader, slot int, at store.Snapshot) opening {
	c.lastID += world.ID(r.Int())
	o := opening{id: c.lastID, owner: world.Peer(r.Count()), replica: &replica{slot: slot, from: at, appliedAt: at, fields: wire.Whole}}
	if r.Bool() {
		o.prefab = uint32(r.Take(32))
	}
	if o.teleported = r.Bool(); r.Bool() {
		o.cause, o.bornAt = world.ID(r.Count()), c.tickAt(at)-world.Tick(r.Count())
	}
	if o.owner != c.store.Local {
		o.replica.fields = wire.Whole.Public()
	}
	end := len(c.store.Tables)
	for number := r.Next(-1, end); number < end; number = r.Next(number, end) {
		table := c.store.Tables[number]
		v := c.readValue(r, table, &table.Zero, o.replica.fields)
		if o.values = append(o.values, v); table.Channel.Policy.OnStream() {
			o.replica.ordered = append(o.replica.ordered, table)
			continue
		}
		o.replica.unordered = append(o.replica.unordered, table)
		o.replica.opening.lanes = append(o.replica.opening.lanes, v.state.Lanes...)
	}
	o.replica.lanes, o.replica.opening.at = len(o.replica.opening.lanes), at
	o.replica.streamed[0].set(at, 0, o.replica.opening.lanes)
	return o
}

func (c *Client) readValue(r *wire.Reader, table *store.Table, base *wire.State, fields wire.View) value {
	v := value{table: table}
	v.state.Set(base)
	c.staged.base = base.Alone()
	if table.Channel.Shape.Decode(r, &v.state, &c.staged.base, fields); r.Err() == nil {
		r.Fail(table.Check(&v.state, fields))
	}
	return v
}

func (c *Client) readUpdate(r *wire.Reader, replica *replica, m *message) {
	for _, table := range replica.ordered {
		if !r.Bool() {
			continue
		}
		base := &table.Zero
		if r.Bool() {
			base = &replica.entity.Cell(table.Channel).State
		}
		m.updated = append(m.updated, update{replica, c.readValue(r, table, base, replica.fields)})
	}
	if r.Bool() {
		c.staged.readRecord(replica, m.at, replica.streamed[0].recent(m.at), replica.streamed[1].recent(m.at))
	}
}

// checkIDs makes sure that every entity will be in one slot.
func (c *Client) checkIDs(m *message) error {
	vacated := make(map[world.ID]bool, len(m.opened))
	for _, r := range m.closed {
		vacated[r.entity.ID] = true
	}
	if c.state == Connecting {
		vacated[store.RootID] = true
	}
	for _, o := range m.opened {
		if free, named := vacated[o.id]; o.id == 0 || store.IsGhost(o.id) || named && !free || !named && c.store.Find(o.id) != nil && !c.isLeaving(o.id) {
			return errors.New("it puts an entity in two slots")
		}
		vacated[o.id] = false
	}
	if vacated[store.RootID] {
		return errors.New("it leaves out the root entity")
	}
	return nil
}

func (c *Client) applyMessage(m *message) {
	c.store.TogglePeers(m.peers...)
	staying := make(map[world.ID]bool, len(m.opened))
	for _, o := range m.opened {
		staying[o.id] = true
	}
	c.destroyLeavers(func(l leaver) bool { return staying[l.entity.ID()] })
	for _, r := range m.closed {
		if !staying[r.entity.ID] {
			c.despawn(r.entity, c.tickAt(m.at))
		}
		c.retire(r, m.at)
	}
	for _, o := range m.opened {
		c.applyOpen(o)
	}
	for _, u := range m.updated {
		u.replica.entity.Cell(u.table.Channel).Receive(&u.state, u.replica.fields)
	}
	for _, record := range c.staged.records {
		r, lanes := record.replica, c.staged.lanesOf(record)
		r.streamed[0], r.streamed[1] = r.streamed[1], r.streamed[0]
		r.streamed[0].set(m.at, 0, lanes)
		r.apply(m.at, c.tickAt(m.at), lanes, &c.staged.state)
	}
	c.framedAt = m.at
	c.advance(m.at)
}

// applyOpen keeps an entity that the client already has, with its local fields.
func (c *Client) applyOpen(o opening) {
	e := c.store.Find(o.id)
	if e == nil && o.cause != 0 {
		if e = c.store.Adopt(o.id, o.cause, o.bornAt); e != nil {
			e.BornAt, c.adoptedAt, c.predicted = o.bornAt, max(c.adoptedAt, o.bornAt), append(c.predicted, e.Ref())
		}
	}
	if e == nil {
		e = c.store.Create(o.id, o.owner)
	}
	if o.teleported {
		e.TeleportedAt = max(e.TeleportedAt, o.replica.from)
		e.StopEasing()
	}
	e.Prefab = o.prefab
	e.SetOwner(o.owner)
	for _, cell := range slices.Clone(e.Cells) {
		if !slices.ContainsFunc(o.values, func(v value) bool { return v.table == cell.Table }) {
			e.Remove(cell)
		}
	}
	for i := range o.values {
		v := &o.values[i]
		cell := e.Cell(v.table.Channel)
		if cell == nil {
			cell = e.Add(v.table)
		}
		cell.Receive(&v.state, o.replica.fields)
		cell.SampleOpening(c.tickAt(o.replica.from), o.teleported)
	}
	o.replica.entity = e
	c.begin(o.replica)
}
