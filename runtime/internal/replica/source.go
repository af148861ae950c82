package replica

import (
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Source is all that one server has told a client about entities.
type Source struct {
	// Acks says which of the server's datagrams have arrived.
	Acks Acks
	// Predicted holds the server's exact values of the entities that the client predicts.
	Predicted PredictedStates
	// Peers lists the players that the server has named, in rising order.
	Peers []protocol.Peer
	// Newest is the latest snapshot that the server has been heard to send.
	Newest timeline.Snapshot

	replica *Replica
	world   *core.World
	version message.Version
	// others is nil unless the client has other servers too.
	others  OtherSources
	epochs  epochTable
	changes message.ChangesReader
	// hasWorld says that the server's first message of changes has been applied.
	hasWorld bool
	staging  staging
}

// OtherSources decides which of a client's several servers each entity comes from. Their messages may arrive in any
// order, so the entity belongs to the server that sent it whole at the latest snapshot. To open an entity is to send it
// whole, and to close an entity is to stop sending it.
type OtherSources interface {
	// IsOvertaken reports whether another server has sent an entity whole after snapshot since. If the client still
	// has the entity, snapshot since itself counts too.
	IsOvertaken(id protocol.ID, since timeline.Snapshot) bool
	// Closed is told that this server has stopped sending an entity, which it last sent whole at snapshot openedAt.
	Closed(id protocol.ID, openedAt timeline.Snapshot)
	// TakeOver is told that an entity which the client has from another server is about to come from this server.
	TakeOver(e *entity.Entity)
	// Opened is told that this server has sent an entity whole.
	Opened(e *entity.Entity, at timeline.Snapshot)
}

// NewSource returns the source for a server that has sent its welcome. With a single server, others is nil.
func (r *Replica) NewSource(version message.Version, welcome message.Welcome, others OtherSources) *Source {
	s := &Source{
		Predicted: newPredictedStates(r.world, version),
		version:   version,
		Newest:    welcome.Snapshot,
		replica:   r,
		world:     r.world,
		others:    others,
		epochs:    newEpochTable(),
		changes:   message.NewChangesReader(version, welcome),
		staging:   staging{taps: &r.world.Taps},
	}
	s.Acks.start(welcome.Snapshot)
	return s
}

// NextAck returns the acknowledgement to send now, given how much of the stream has been read. It returns nil if there
// is no news.
func (s *Source) NextAck(read uint64) *message.Ack {
	ack := s.Acks.Next(read)
	if ack != nil {
		ack.StateAge = s.Predicted.ageAt(s.Acks.slot(ack.Newest).mark.Snapshot)
	}
	return ack
}

// Has reports whether the client's copy of an entity comes from this server.
func (s *Source) Has(id protocol.ID) bool {
	ep := s.epochs.byID[id]
	return ep != nil && ep.entity != nil
}

// Lists reports whether this server is sending an entity, even if another server has since taken the entity over.
func (s *Source) Lists(id protocol.ID) bool { return s.epochs.byID[id] != nil }

// Yield stops applying this server's changes to an entity, because another server is taking the entity over.
func (s *Source) Yield(id protocol.ID) {
	if s.Has(id) {
		s.epochs.byID[id].detach()
	}
}

// Abandon treats each entity that comes from this server as handed off at a tick. Call it when the connection has been
// closed. The entities may be on their way to another server, as after a crash.
func (s *Source) Abandon(tick protocol.Tick) {
	for e := range s.world.Entities.All {
		if s.Has(e.ID) {
			s.replica.Despawns.add(e, tick, true)
		}
	}
}

// noteSnapshot notes that a datagram or a message of a snapshot has arrived.
func (s *Source) noteSnapshot(at timeline.Snapshot) {
	s.Newest = max(s.Newest, at)
	s.epochs.forgetOld(s.Newest)
}
