package clientconn

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/replica"
	"github.com/netgen-go/netgen/runtime/internal/roster"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
)

// receive applies all that has arrived from the server. It may end the connection.
func (c *Conn) receive() {
	// Read the stream twice. If the server sent its last bytes and then closed the connection, the first read returns
	// the bytes and the second read finds the close, in the same update.
	for range 2 {
		if c.IsOpen() {
			c.receiveStream()
		}
	}
	for n := 0; n < transport.DatagramBuffer && c.IsOpen(); n++ {
		data := c.Transport.ReceiveDatagram()
		if data == nil {
			return
		}
		c.noteReceived(len(data))
		c.receiveDatagram(data)
	}
}

func (c *Conn) noteReceived(bytes int) {
	s := c.session
	s.World.Taps.Received(bytes)
	s.stats.BytesReceived += uint64(bytes)
	if bytes > 0 || c.heardAt.IsZero() {
		c.heardAt = s.Now
	}
}

func (c *Conn) receiveStream() {
	data, lost := c.Transport.Receive()
	c.noteReceived(len(data))
	c.inbox.Feed(data)
	for c.IsOpen() {
		data, err := c.inbox.Next(limits.MaxServerMessage)
		switch {
		case err != nil:
		case data == nil && lost == nil:
			c.dropOldWorldIfLate()
			return
		case data == nil:
			err = fmt.Errorf("%w: %w", protocol.ConnectionLost, lost)
		case c.session.showsOldWorld:
			err = c.receiveBehindOldWorld(data)
		case c.Source == nil:
			err = c.receiveWelcome(data)
		default:
			err = c.receiveChanges(data)
		}
		if err != nil {
			c.End(err)
		}
	}
}

func (c *Conn) receiveWelcome(data []byte) error {
	welcome, err := message.ParseWelcome(data)
	if err != nil {
		return err
	}
	s := c.session
	w := s.World
	snapshotTicks := protocol.Tick(welcome.SnapshotTicks)
	sameRates := w.Clock.TickRate == welcome.TickRate && w.Clock.SnapshotTicks == snapshotTicks
	if w.Roster.Local != 0 && (w.Roster.Local != welcome.Peer || !sameRates) {
		return message.Malformed("welcome: two zones differ on the player or the rates")
	}
	w.Roster.Local = welcome.Peer
	w.Clock.TickRate = welcome.TickRate
	w.Clock.SnapshotTicks = snapshotTicks

	c.Source = s.Replica.NewSource(c.version, welcome, s.topology.OtherSources(c))
	c.Source.Acks.Loss = &s.stats.Loss
	if s.hasZones {
		c.predicted.Has = func(id protocol.ID) bool { return s.ServerOf(id) == c }
	}
	return nil
}

// receiveChanges applies one message of ordered changes, all at once.
func (c *Conn) receiveChanges(data []byte) error {
	s := c.session
	w := s.World
	changes, err := c.Source.ReadChanges(data)
	if err != nil {
		return message.Malformed("a message from the server: %v", err)
	}
	if len(changes.ToggledPeers) > 0 {
		c.Source.Peers = roster.Toggled(c.Source.Peers, changes.ToggledPeers)
		s.ListPeers()
	}
	c.Source.ApplyChanges(changes)

	if c.State == Connecting {
		c.State = Connected
		c.Link = w.RPC.NewLink(0, false)
	}
	if s.State == Connecting && c.Source.Lists(entity.RootID) {
		s.State = Connected
		w.RPC.Server = s.topology.GameLink(c)
		if s.replacesShownWorld {
			s.earliestDrawn = w.Clock.TickOf(changes.Snapshot)
		}
		s.simulation.ticks.Start(w.Clock.TickRate, w.Clock.TickOf(c.Source.Newest), w.Clock.Uptime)
	}
	s.topology.ChangesApplied()
	return c.notify(changes.Snapshot, changes.Frames)
}

func (c *Conn) receiveDatagram(data []byte) {
	s := c.session
	d := &c.datagram
	var err error
	if c.Source == nil {
		err = replica.CheckEarlyDatagram(data)
	} else {
		err = c.Source.ReadDatagram(data, d)
	}
	if errors.Is(err, replica.ErrLate) {
		s.stats.Late++
		return
	}
	if err != nil {
		s.countMalformed(err)
		return
	}

	if c.Source.Acks.MustSendBefore(d.Header.Seq) {
		c.sender.acknowledge()
	}
	records := c.Source.ApplyDatagram(d.Header)
	s.stats.Datagrams++
	s.stats.Records += uint64(records)
	if err := c.Source.Predicted.Receive(d.Header.Snapshot, d.Predicted); err != nil {
		s.countMalformed(err)
	}
	if d.Timing.Present && s.State == Connected {
		report := s.simulation.ticks.ReadReport(s.World.Clock.TickOf(d.Header.Snapshot), d.Timing)
		c.sender.noteHeard(report.Tick)
		s.simulation.observe(report)
	}
	if err := c.notify(d.Header.Snapshot, d.Frames); err != nil {
		s.countMalformed(err)
	}
}

// notify runs the watchers for the changes of one snapshot, and then handles that snapshot's RPC frames. Meanwhile the
// world's tick is set to the snapshot's tick.
func (c *Conn) notify(at timeline.Snapshot, frames []byte) (err error) {
	s := c.session
	w := s.World
	w.Clock.Tick = w.Clock.TickOf(at)
	if s.State == Connected {
		w.Taps.Applied(at)
	}
	w.Entities.Notify()
	if c.Link != nil {
		err = c.receiveFrames(at, frames)
	}
	if !s.replaced {
		w.Clock.Tick = s.NewestTick()
	}
	return err
}

func (c *Conn) receiveFrames(at timeline.Snapshot, run []byte) error {
	for len(run) > 0 && c.IsOpen() {
		f, rest, err := message.CutServerFrame(run)
		if err != nil {
			return err
		}
		run = rest
		if err := c.receiveFrame(at, f); err != nil {
			return err
		}
	}
	return nil
}

func (c *Conn) receiveFrame(at timeline.Snapshot, f message.Frame) error {
	s := c.session
	w := s.World
	if w.Taps.Len() > 0 {
		c.tapFrame(at, f)
	}
	if taken, err := s.topology.Intercept(c, f); taken || err != nil {
		return err
	}
	s.Config.RootLogs.Note(f, w.RPC)
	return c.Link.Receive(f)
}

func (c *Conn) tapFrame(at timeline.Snapshot, f message.Frame) {
	s := c.session
	if s.State != Connected || c.IsStaleLogFrame(f) {
		return
	}
	if method := s.World.RPC.Server.EntryOf(f); method != nil {
		s.World.Taps.Frame(method, f, at)
	}
}

// IsStaleLogFrame reports whether a frame belongs to the log of an entity that no longer comes from this server.
// The server that has the entity now has sent the whole log again.
func (c *Conn) IsStaleLogFrame(f message.Frame) bool {
	isLog := f.Kind == message.LogBase || f.Kind == message.LogEvent
	return isLog && c.session.ServerOf(f.About) != c
}
