package room

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

// reservationTime is how long a reserved seat waits for its player.
const reservationTime = 20 * time.Second

// seatState is the part of a seat that travels with its room.
type seatState struct {
	applicant
	// Claim is the name under which the seat holds its player's data.
	Claim string `json:"claim"`
	// Peer is zero while the seat is only reserved. The server's mutex guards it.
	Peer world.Peer `json:"peer,omitzero"`
	// AnyRoom is true if quick play chose the room for the player, who would have been as happy with another.
	AnyRoom bool `json:"anyRoom,omitzero"`
	// LastSeenAt is the process to which the player last connected. The server's mutex guards it.
	LastSeenAt string `json:"lastSeenAt,omitzero"`
}

func newSeatState(player applicant) seatState {
	return seatState{applicant: player, Claim: rand.Text()}
}

// seat is one player's place in a room, from its reservation until the player has left.
type seat struct {
	seatState
	room *Room
	// ctx is done once the seat has been dropped. Its cause is a [*protocol.Refusal] that says why.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// data is the player's data. It is set before hasData, and from then on belongs to the room's turn.
	data playerValue

	// The server's mutex guards the remaining fields.

	// expiry drops a seat that is only reserved. It is nil for a seat that came taken from another server.
	expiry *time.Timer
	// loading is nil until the player's data begins to load, and is closed when that has succeeded.
	loading chan struct{}
	// hasData is true once the player's data has been loaded, or has been found not to be needed.
	hasData bool
	// claim is nil unless the player's data is kept in the store.
	claim *openClaim
	// conns holds the player's open connections, oldest first.
	conns []*seatConn
}

// addSeat adds a seat, and leaves it to the caller to publish the room. The caller must hold the mutex.
func (r *Room) addSeat(state seatState) *seat {
	added := &seat{seatState: state, room: r}
	added.ctx, added.cancel = context.WithCancelCause(context.Background())
	r.seats[state.Seat] = added
	r.stopEmptyTimer()
	if state.Peer == 0 {
		added.expiry = time.AfterFunc(reservationTime, added.expire)
	}
	return added
}

func (s *seat) isDropped() bool { return s.ctx.Err() != nil }

func (s *seat) expire() {
	s.room.server.mu.Lock()
	defer s.room.server.mu.Unlock()
	if s.Peer == 0 {
		s.drop(refuseAsExpired())
	}
}

// dropIfUnused drops a seat that is only reserved, and has no connection. The caller must hold the mutex.
func (s *seat) dropIfUnused() {
	if s.Peer == 0 && len(s.conns) == 0 && s.room.state != ended {
		s.drop(refuseAsExpired())
	}
}

// take puts a player in the seat. It reports false if the seat has been dropped.
func (s *seat) take(peer world.Peer) bool {
	s.room.server.mu.Lock()
	defer s.room.server.mu.Unlock()
	if s.isDropped() {
		return false
	}
	s.Peer = peer
	s.expiry.Stop()
	return true
}

// leave saves the data of a player who has left the game, and frees the seat. The caller must have the room's turn.
func (s *seat) leave(cause error) {
	r := s.room
	if !s.isDropped() {
		// The save goes on until it succeeds, so only a failure to encode the data needs a report here.
		if _, err := s.save(); err != nil && !errors.Is(err, ErrNoIdentity) {
			r.logger().Error("a player's data cannot be saved, so their last save stands", "error", err)
		}
	}

	reason := refusalIn(cause)
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	if reason == nil || hasCode(reason, protocol.Left, protocol.TimedOut, protocol.TooSlow, protocol.ConnectionLost) {
		reason = refuseAsExpired()
	} else if r.state != ended {
		r.server.rooms.removed.Add([2]string{r.id, s.Seat}, reason)
	}
	if reason.Code == protocol.Kicked && s.Account != "" {
		r.server.rooms.removed.Add([2]string{r.id, s.Account}, reason)
	}
	s.drop(reason)
}

// sendQuickPlayersOn frees the seats that quick play has reserved in a room that is ending. Their players then ask for
// another room, and are not told the end of a match that they never saw. The caller must hold the mutex.
func (r *Room) sendQuickPlayersOn() {
	for _, s := range r.seats {
		if s.AnyRoom && s.Peer == 0 {
			r.server.rooms.removed.Add([2]string{r.id, s.Seat}, refuseAsExpired())
			s.drop(refuseAsExpired())
		}
	}
}

// drop frees the seat, ends its connections, and lets go of its player's data. The caller must hold the mutex.
func (s *seat) drop(reason *protocol.Refusal) {
	if s.isDropped() {
		return
	}
	r := s.room
	s.cancel(reason)
	if s.expiry != nil {
		s.expiry.Stop()
	}
	for _, conn := range s.conns {
		conn.refuse(reason)
	}
	s.conns = nil
	if s.claim != nil {
		s.claim.close(r.endedAs)
	}

	delete(r.seats, s.Seat)
	r.publish()
	r.endIfEmpty()
}

// dropAllSeats drops every seat of a room that has ended. The caller must hold the mutex.
func (r *Room) dropAllSeats(reason *protocol.Refusal) {
	for _, s := range r.seats {
		s.drop(reason)
	}
	r.newConns = nil
}

// evict takes the player out of the room, because they have joined somewhere else. The caller must hold the mutex.
func (s *seat) evict() {
	r := s.room
	peer := s.Peer
	switch {
	case s.isDropped() || r.state == ended:
	case peer == 0:
		s.drop(refuseAsReplaced())
	default:
		r.world.Post(func() {
			_ = r.host.session.Server().Remove(peer, refuseAsReplaced()) // The player may have left by now.
		})
	}
}
