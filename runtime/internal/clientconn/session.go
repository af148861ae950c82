// Package clientconn runs a client's connections. A [Session] lasts from one call of Connect to the next, and
// [Session.Update] is the client's loop. A [Conn] is the session's connection to one server.
//
// Most sessions have one connection. In a world of zones a session has several, and a [Topology] from package
// multiconn manages them.
package clientconn

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/predict"
	"github.com/netgen-go/netgen/runtime/internal/replica"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
)

// State is how far a session or a connection has got. Package client documents the values.
type State uint8

// The states.
const (
	Idle State = iota
	Connecting
	Connected
	Disconnected
)

// Config holds what a session needs of a client's config. Any callback may be nil.
type Config struct {
	// Timeout is how long a server may be silent.
	Timeout time.Duration
	// Delay is how far in the past entities are drawn. Zero lets the client choose.
	Delay time.Duration
	// SendRate is the most times that the client sends in a second. Zero means once in each tick.
	SendRate int
	// InputDelay is how many ticks pass between taking a command and stepping it.
	InputDelay protocol.Tick
	// Input sets the player's commands for a tick.
	Input func()
	// Step advances the predicted entities by a tick.
	Step func()
	// OnRestore is told of a rollback, before the replay.
	OnRestore func()
	// RootLogs tracks the retained logs of the root entity. All of a client's sessions share it.
	RootLogs *replica.RootLogs
}

// Session holds a client's connections and state from one call of Connect to the next.
//
// The game's callbacks run in the middle of an update, and may close the client or connect it anew.
// So after anything that can run a callback, the code checks that the session is still open.
type Session struct {
	World   *core.World
	Replica *replica.Replica
	Config  Config

	State State
	// Err is why the session is [Disconnected], or nil.
	Err error
	// Conns lists the connections. Each change makes a new slice, because a callback may end a connection while a loop
	// is ranging over the old slice.
	Conns []*Conn
	// Now is the time of the current update. It is zero before the first update.
	Now time.Time
	// Transports names the transports of the latest connection.
	Transports []string

	// finder is the session's dialer if that is a [Finder], and otherwise nil.
	finder Finder
	// showsOldWorld says that the world has yet to be emptied of the previous session's entities.
	showsOldWorld bool
	// replacesShownWorld says that the previous session's world was shown until this session's world arrived.
	replacesShownWorld bool
	// earliestDrawn is the tick of such a new world, and is otherwise zero. That world is drawn at once, and stands
	// still until the interpolation clock has reached it. Any other world appears only then.
	earliestDrawn protocol.Tick

	topology Topology
	// hasZones says that the session may have several connections.
	hasZones   bool
	simulation simulation
	// interpolation gives the tick at which to draw what is not predicted.
	interpolation predict.InterpolationClock
	schedule      sendSchedule
	commands      commandSender
	writes        writeSender
	stats         status.ClientStats
	// leaving says that the player is leaving, so there will be no later chance to send anything.
	leaving bool
	// replaced says that the client has connected anew, so the world now belongs to another session.
	replaced bool
}

// NewSession returns an idle session.
func NewSession(w *core.World, config Config) *Session {
	s := &Session{World: w, Config: config, schedule: newSendSchedule(config.SendRate)}
	s.topology = oneServer{s}
	s.simulation.start(s)
	s.writes.session = s
	s.Replica = replica.New(w, s.simulation.reconciler)
	return s
}

// Successor returns a new session for the same client. The caller must already have ended s.
func (s *Session) Successor() *Session {
	s.replaced = true
	next := NewSession(s.World, s.Config)
	next.Transports = s.Transports
	return next
}

// Replaced reports whether the client has connected anew since this session began.
func (s *Session) Replaced() bool { return s.replaced }

// Connect empties the world, and starts to join a game. If the dialer is a [Finder], the world is emptied later.
func (s *Session) Connect(dialer transport.Dialer, token string) {
	s.State = Connecting
	s.finder, s.showsOldWorld = dialer.(Finder)
	if !s.showsOldWorld {
		s.emptyWorld()
	}
	if s.replaced {
		return
	}
	switch dialer := dialer.(type) {
	case nil:
		s.End(fmt.Errorf("%w: the dialer is nil", protocol.NotConnected))
	case *ZoneDialer:
		s.hasZones = true
		s.topology = dialer.NewTopology(s, token)
	default:
		s.Dial(dialer, token)
	}
}

// IsOpen reports whether the session is connecting or connected.
func (s *Session) IsOpen() bool {
	return !s.replaced && (s.State == Connecting || s.State == Connected)
}

// Update is one turn of the client's loop. The session must be open.
func (s *Session) Update(now time.Time) {
	s.Now = now
	if s.State == Connected {
		// Do this first, so that no acknowledgement after a long pause carries the tick from before the pause.
		s.simulation.ticks.Advance(s.World.Clock.Uptime)
	}

	s.topology.BeforeReceive()
	for c := range s.Open {
		c.receive()
	}
	s.topology.AfterReceive()

	newTicks := 0
	isTurn := s.schedule.rateAllows(now)
	if s.IsOpen() && s.State == Connected {
		s.advanceInterpolation()
		newTicks = s.simulation.run()
		s.World.Prediction.Display.UpdateFamilies()
		if s.IsOpen() {
			isTurn = s.startSending(newTicks)
			s.World.Entities.Notify()
		}
	}
	if s.IsOpen() {
		s.topology.Steer()
	}
	if !s.IsOpen() {
		return
	}

	s.World.Entities.Recycle()
	s.finishSending(isTurn, newTicks > 0)
}

// Open is an iterator over the connections that have not ended.
func (s *Session) Open(yield func(*Conn) bool) {
	for _, c := range s.Conns {
		if c.IsOpen() && !yield(c) {
			return
		}
	}
}

// Joined is an iterator over the open connections whose servers have sent the world.
func (s *Session) Joined(yield func(*Conn) bool) {
	for _, c := range s.Conns {
		if c.State == Connected && !yield(c) {
			return
		}
	}
}

// ServerOf returns the connection that an entity comes from, or nil.
func (s *Session) ServerOf(id protocol.ID) *Conn {
	for c := range s.Joined {
		if c.Source.Has(id) {
			return c
		}
	}
	return nil
}

// NewestTick returns the newest tick that the client has received from any server.
func (s *Session) NewestTick() (newest protocol.Tick) {
	for _, c := range s.Conns {
		if c.Source != nil {
			newest = max(newest, s.World.Clock.TickOf(c.Source.Newest))
		}
	}
	return newest
}

// ListPeers sets the world's list of players to the union of the lists that the servers have sent.
func (s *Session) ListPeers() {
	var all []protocol.Peer
	for _, c := range s.Conns {
		if c.Source != nil {
			all = append(all, c.Source.Peers...)
		}
	}
	slices.Sort(all)
	s.World.Roster.Peers = slices.Compact(all)
}

// Leave sends all that is waiting, says goodbye, and ends the session.
func (s *Session) Leave() {
	s.leaving = true
	if s.State == Connected {
		s.writes.queueAll(false, true)
		s.topology.RouteCalls()
	}
	s.End(protocol.Left)
}

// End ends the session and its connections, unless it has ended already.
func (s *Session) End(reason error) {
	if !s.IsOpen() {
		return
	}
	s.State = Disconnected
	s.Err = reason
	s.World.Taps.Ended()
	for c := range s.Open {
		c.End(reason)
	}
	s.topology.Ended(reason)
}

// Stats returns the counts so far.
func (s *Session) Stats() status.ClientStats {
	stats := s.stats
	tick := s.simulation.ticks.Simulated()
	stats.Unacknowledged = int(tick - min(s.NewestTick(), tick))
	stats.Rollbacks = s.simulation.reconciler.Rollbacks
	stats.Replayed = s.simulation.reconciler.Replayed
	stats.Corrections = maps.Clone(s.simulation.reconciler.Corrections)
	for c := range s.Joined {
		stats.Unpredicted += c.Source.Predicted.Newest().LeftOut
	}
	stats.Refusals = maps.Clone(s.World.RPC.Refusals)
	// The session's own count covers only the connections that have ended.
	for c := range s.Open {
		wire := transport.TrafficOf(c.Transport)
		status.AddWire(&stats.Wire, wire)
		stats.Wire.Path = cmp.Or(stats.Wire.Path, wire.Path)
	}
	return stats
}

// countMalformed counts a datagram that broke the protocol. It reports only the first such datagram to OnError, so that
// a server cannot flood the log.
func (s *Session) countMalformed(err error) {
	s.stats.Malformed++
	if s.stats.Malformed == 1 {
		s.World.Faults.Report(message.Malformed("datagram: %v", err))
	}
}
