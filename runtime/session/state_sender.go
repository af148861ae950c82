package session

import (
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// maxSuccessors is the most guests to which a host sends its migration state.
	maxSuccessors = 3
	// stateInterval is how often the host makes a new migration state. A successor whose link keeps up holds a state
	// that is at most this old.
	stateInterval = time.Second

	// handOverTimeout is how long a leaving host waits for a successor to acknowledge a piece of the final state.
	handOverTimeout = 5 * time.Second
	// handOverLinger is how long a leaving host keeps running after every successor has the final state, so that the
	// last roster can reach the guests.
	handOverLinger = 200 * time.Millisecond

	// pieceBytes is the size of the pieces in which a migration state is sent. The host sends each piece only when the
	// previous piece has been acknowledged, so that the game's own messages can pass between the pieces.
	pieceBytes = 16 << 10
	// handOverPieceBytes replaces pieceBytes during a hand-over, when the game is paused.
	handOverPieceBytes = 64 << 10
)

// An edition is the sequence number of one of a host's migration states, starting at 1. These two special values are
// for a successor that holds no state with a known number.
const (
	// noEdition means that the successor holds no migration state.
	noEdition = 0
	// unknownEdition means that the successor holds a migration state that it received before it rejoined.
	unknownEdition = -1
)

// stateSender chooses a host's successors and keeps sending them the migration state. When the host leaves,
// stateSender also runs the hand-over, in which the game pauses until the successors have the final state.
type stateSender struct {
	host *hostRole
	// successors tracks what has been sent to each guest that is currently chosen as a successor.
	successors map[world.Peer]*successorProgress

	// encoded is the latest migration state, ready to send.
	encoded []byte
	// edition is the sequence number of the state in the encoded field, or noEdition before the first state is made.
	edition int
	// encodedAt is the host's elapsed time when it last tried to make a state.
	encodedAt time.Duration
	// outdated is true if a new state must be made without waiting for stateInterval, for example because a player
	// has joined.
	outdated bool
	// encodeFailed is true if the last attempt to make a state failed. Only the first failure in a row is reported.
	encodeFailed bool

	// handingOver is true once [Session.Leave] has started a hand-over.
	handingOver bool
	// leaveAt is the host's elapsed time at which a hand-over ends and the host closes.
	leaveAt time.Duration
}

// successorProgress tracks the transfer of migration states to one successor.
type successorProgress struct {
	// edition is the sequence number of the newest state that the successor has received in full, or noEdition or
	// unknownEdition.
	edition int
	// sending is true while a transfer is under way. It stays true after a transfer fails, which prevents a retry.
	sending bool
}

func newStateSender(host *hostRole) stateSender {
	return stateSender{host: host, successors: map[world.Peer]*successorProgress{}}
}

func (s *stateSender) hasSuccessors() bool { return len(s.successors) > 0 }

// markOutdated makes the next update create a new migration state.
func (s *stateSender) markOutdated() { s.outdated = true }

// postpone delays the next migration state by a whole stateInterval.
func (s *stateSender) postpone() {
	s.outdated = false
	s.encodedAt = s.host.elapsed()
}

// playerReturned forgets any transfer on a rejoined player's old connection.
func (s *stateSender) playerReturned(peer world.Peer, hasState bool) {
	s.markOutdated()
	delete(s.successors, peer)
	if hasState {
		s.successors[peer] = &successorProgress{edition: unknownEdition}
	}
}

// update makes a new migration state when one is due, and starts to send it to each idle successor that lacks it.
func (s *stateSender) update() {
	s.chooseSuccessors()

	// The game is paused during a hand-over, so the passing of time alone does not call for a new state.
	intervalPassed := !s.handingOver && s.host.elapsed()-s.encodedAt >= stateInterval
	if s.hasSuccessors() && (s.outdated || intervalPassed) {
		s.makeState()
	}

	for _, member := range s.host.roster().Members {
		progress := s.successors[member.Peer]
		if progress == nil || progress.sending {
			continue
		}
		if s.edition != noEdition && progress.edition < s.edition {
			progress.sending = true
			s.sendPiece(stateTransfer{peer: member.Peer, progress: progress, edition: s.edition, encoded: s.encoded})
		}
	}

	if s.handingOver {
		s.finishHandOver()
	}
}

// chooseSuccessors picks, from the guests who are present and can host, those who joined first. A chosen guest is
// listed in the roster's Successors only once that guest holds a migration state.
func (s *stateSender) chooseSuccessors() {
	roster := s.host.roster()
	chosen := map[world.Peer]*successorProgress{}
	var listed []Successor
	for _, member := range roster.Members {
		address := s.host.players[member.Peer].standbyAddress
		eligible := address != "" && !member.Away && member.Peer != roster.Host
		if !eligible || len(chosen) >= maxSuccessors {
			continue
		}

		progress := s.successors[member.Peer]
		if progress == nil {
			progress = &successorProgress{edition: noEdition}
		}
		chosen[member.Peer] = progress
		if progress.edition != noEdition {
			listed = append(listed, Successor{Peer: member.Peer, Address: address})
		}
	}
	s.successors = chosen
	roster.Successors = listed
}

// makeState replaces the encoded migration state with a new edition. If that fails, the old edition stays in use.
func (s *stateSender) makeState() {
	encoded, err := s.encodeState(s.edition + 1)
	s.postpone()
	if err != nil {
		if !s.encodeFailed {
			s.host.session.report(fmt.Errorf("successors keep their last state: %w", err))
		}
		s.encodeFailed = true
		return
	}
	s.encodeFailed = false
	s.encoded = encoded
	s.edition++
}

// encodeState saves the world, and encodes it together with everything else that a successor needs.
func (s *stateSender) encodeState(edition int) ([]byte, error) {
	h := s.host
	saved, err := h.server.Save()
	if err != nil {
		return nil, err
	}
	state := migrationState{
		Version:      stateVersion{Migrations: h.roster().Migrations, Edition: edition},
		Final:        s.handingOver,
		Players:      h.players,
		Standbys:     s.standbyAddresses(),
		RequiresAuth: h.admission.requiresAuth,
		JoinLimit:    h.admission.limiter.limit,
		// Every build can read save format 1. That format has no checksum, but the state is compressed with gzip, which
		// adds one.
		World: hooks.SaveInOldestFormat(saved),
	}
	return state.encode()
}

// standbyAddresses returns the addresses of the guests who could host, starting with the guest who joined first. Guests
// who are away are included, because they may already hold a migration state, or may be sent one when they rejoin.
func (s *stateSender) standbyAddresses() (addresses []string) {
	roster := s.host.roster()
	for _, member := range roster.Members {
		address := s.host.players[member.Peer].standbyAddress
		if address != "" && member.Peer != roster.Host && len(addresses) < maxStandbys {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// stateTransfer is the sending of one edition of the migration state to one successor.
type stateTransfer struct {
	peer world.Peer
	// progress is the successor's entry in stateSender.successors when the transfer began.
	progress *successorProgress
	edition  int
	// encoded is the whole state that is being sent.
	encoded []byte
	// offset is how many bytes of the state the successor has acknowledged.
	offset int
}

// sendPiece sends the next piece of a transfer, and continues the transfer when the successor acknowledges the piece.
func (s *stateSender) sendPiece(transfer stateTransfer) {
	size := pieceBytes
	if s.handingOver {
		size = handOverPieceBytes
		s.leaveAt = s.host.elapsed() + handOverTimeout
	}
	end := min(transfer.offset+size, len(transfer.encoded))
	message := succession{
		First: transfer.offset == 0,
		Last:  end == len(transfer.encoded),
		Piece: transfer.encoded[transfer.offset:end],
	}

	successionRPC.CallPeer(s.host.world, transfer.peer, message).Timeout(0).Then(func(_ kept, err error) {
		progress := transfer.progress
		switch {
		case err != nil:
			// The guest has lost its connection or refuses to keep a state. Nothing more is sent on this connection.
		case s.successors[transfer.peer] != progress:
			// The guest has been dropped as a successor. If the guest is chosen again, it gets a new transfer.
		case message.Last:
			progress.edition = transfer.edition
			progress.sending = false
		case s.handingOver && transfer.edition < s.edition:
			// This edition is abandoned, so that the next update can start to send the final state.
			progress.sending = false
		default:
			transfer.offset = end
			s.sendPiece(transfer)
		}
	})
}

// beginHandOver pauses the game, and makes the next update start to send the final state to the successors.
func (s *stateSender) beginHandOver() {
	if s.handingOver {
		return
	}
	s.handingOver = true
	s.leaveAt = s.host.elapsed() + handOverTimeout
	s.markOutdated()
}

// finishHandOver closes the session once every successor has the final state, or once the hand-over has timed out.
func (s *stateSender) finishHandOver() {
	allUpToDate := true
	for _, progress := range s.successors {
		if progress.edition < s.edition {
			allUpToDate = false
		}
	}
	now := s.host.elapsed()
	if allUpToDate {
		s.leaveAt = min(s.leaveAt, now+handOverLinger)
	}
	if now <= s.leaveAt {
		return
	}

	session := s.host.session
	if !allUpToDate {
		session.report(errors.New("the host is leaving before every successor has the last state"))
	}
	session.report(session.Close())
}
