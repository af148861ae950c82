package room

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room/internal/cluster"
	"github.com/netgen-go/netgen/runtime/room/internal/directory"
	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
	"github.com/netgen-go/netgen/runtime/session"
)

// maxRemembered is how many rooms that have ended a server remembers, and also how many seats.
const maxRemembered = 16 << 10

// localRooms holds the rooms of this process, and decides who gets their seats. The server's mutex guards its fields.
type localRooms struct {
	server *Server
	// byID holds each room from its creation until it has ended and its players' data has been saved.
	byID map[string]*Room
	// ended says what became of the rooms that have lately ended or moved, by ID. It lets the server tell a player who
	// was away at the time.
	ended *simplelru.LRU[string, ending]
	// removed says why players have lately lost their seats, by the room's ID and the seat's name. A player who was
	// kicked is also under the room's ID and their account.
	removed *simplelru.LRU[[2]string, *protocol.Refusal]
}

// ending says what became of a room.
type ending struct {
	reason *protocol.Refusal
	// moves is how many times the room had moved before this server ran it.
	moves int
	// movedTo is the process that took the room over. It is empty unless the room moved.
	movedTo string
}

func newLocalRooms(s *Server) localRooms {
	// Only a size below 1 fails.
	ended, _ := simplelru.NewLRU[string, ending](maxRemembered, nil)
	removed, _ := simplelru.NewLRU[[2]string, *protocol.Refusal](maxRemembered, nil)
	return localRooms{server: s, byID: map[string]*Room{}, ended: ended, removed: removed}
}

// isEmpty reports whether the server has no rooms. The caller must hold the mutex.
func (l *localRooms) isEmpty() bool { return len(l.byID) == 0 }

// checkSpace returns a refusal unless the server takes one more room. The caller must hold the mutex.
func (l *localRooms) checkSpace() error {
	s := l.server
	switch {
	case s.stage != serving:
		return refuseAsDraining()
	case len(l.byID)+len(s.arrivals.byProof) >= s.config.Limits.Rooms:
		return refuse(protocol.ServerFull, "the server has no space for another room")
	default:
		return nil
	}
}

// place creates a room, and reserves its first seats. The room starts in the background.
func (l *localRooms) place(wanted placeCall) (placement, error) {
	s := l.server
	s.mu.Lock()
	defer s.mu.Unlock()
	k := s.kinds[wanted.Kind]
	if k == nil || len(wanted.Players) == 0 || len(wanted.Players) > k.Seats {
		return placement{}, errors.New("this build has no such kind of room, or none with that many seats")
	}
	if wanted.MayShare {
		player := wanted.Players[0]
		suits := func(open *directory.Listing) bool {
			return open.Process == s.id && !l.byID[open.ID].hasKicked(player)
		}
		if open, found := s.directory.FindOpen(wanted.Kind, wanted.Metadata, suits); found {
			return l.byID[open.ID].reserve(reserveCall{Player: player, AnyRoom: true})
		}
	}
	if err := l.checkSpace(); err != nil {
		return placement{}, err
	}

	r := newRoom(s, k, directory.Listing{Info: Info{
		ID:       directory.NewID(time.Now()),
		Kind:     k.Name,
		Name:     wanted.Name,
		Code:     s.directory.NewCode(),
		Metadata: wanted.Metadata,
		Seats:    k.Seats,
		Private:  wanted.Private,
	}})
	l.byID[r.id] = r
	for _, player := range wanted.Players {
		if r.seats[player.Seat] == nil {
			r.addSeat(newSeatState(player))
		}
	}
	r.publish()
	k.counters.created.Add(1)
	go r.start()
	return r.placement(), nil
}

// reserve reserves a seat in a room.
func (l *localRooms) reserve(ctx context.Context, wanted reserveCall) (placement, error) {
	s := l.server
	s.mu.Lock()
	defer s.mu.Unlock()
	r, err := l.awaitSteady(ctx, wanted.Room, frozen)
	switch {
	case err != nil:
		return placement{}, err
	case r != nil && r.listing.Matches(r.kind.Name, wanted.Filters):
		return r.reserve(wanted)
	}
	if last, _ := l.ended.Get(wanted.Room); last.movedTo != "" {
		return placement{}, refuse(Moved, "the room has moved to another server")
	}
	return placement{}, refuseAsEnded()
}

// checkStragglers returns a refusal if any player here last connected to another process, which has since moved their
// room.
func (l *localRooms) checkStragglers(process string) error {
	l.server.mu.Lock()
	defer l.server.mu.Unlock()
	for _, r := range l.byID {
		for _, s := range r.seats {
			if s.LastSeenAt == process {
				return refuse(session.TryAgain, "a player has yet to follow their room")
			}
		}
	}
	return nil
}

// awaitSteady returns a room once it is in none of the given states. It returns nil if the server has no such room, or
// if the room has ended. The caller must hold the mutex, which is released while the room is awaited.
func (l *localRooms) awaitSteady(ctx context.Context, id string, passing roomState) (*Room, error) {
	s := l.server
	for {
		r := l.byID[id]
		if r == nil || r.state == ended {
			return nil, nil
		}
		if r.state&passing == 0 {
			return r, nil
		}

		changed := r.stateChanged
		s.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		s.mu.Lock()
		if ctx.Err() != nil {
			return nil, refuseAsBusy()
		}
	}
}

// cancelReservation frees a seat whose player has left before entering the room.
func (l *localRooms) cancelReservation(room, seatName string) {
	s := l.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := l.byID[room]; r != nil && r.seats[seatName] != nil {
		r.seats[seatName].dropIfUnused()
	}
}

// enter answers a request to enter a room. If the room is here, it returns the player's seat once their data has been
// loaded. Otherwise it returns no seat, and a reply that sends the client on.
func (l *localRooms) enter(ctx context.Context, request exchange.Request) (*seat, exchange.Reply, error) {
	found, elsewhere, err := l.findSeat(ctx, request)
	if errors.Is(err, Lost) && cluster.Sleep(ctx, directoryLag) {
		found, elsewhere, err = l.findSeat(ctx, request)
	}
	if found == nil {
		return nil, exchange.Reply{Redirect: &elsewhere}, err
	}

	err = found.awaitData(ctx)
	if errors.Is(err, Moved) {
		return l.enter(ctx, request)
	}
	if err != nil {
		return nil, exchange.Reply{}, err
	}
	return found, exchange.Reply{Entered: new(found.room.Info())}, nil
}

// findSeat returns the seat that a request names, or else where its room has gone.
func (l *localRooms) findSeat(ctx context.Context, request exchange.Request) (*seat, exchange.Location, error) {
	s := l.server
	s.mu.Lock()
	defer s.mu.Unlock()
	s.arrivals.activate(request.Room, request.Proof)
	r, err := l.awaitSteady(ctx, request.Room, starting|frozen)
	if err != nil {
		return nil, exchange.Location{}, err
	}

	name := hashOf(request.Ticket)
	if r != nil && r.seats[name] != nil {
		return r.seats[name], exchange.Location{}, nil
	}
	if reason, wasRemoved := l.removed.Get([2]string{request.Room, name}); wasRemoved {
		return nil, exchange.Location{}, reason
	}
	if r != nil {
		return nil, exchange.Location{}, refuseAsExpired()
	}
	elsewhere, err := l.locate(request.Room)
	return nil, elsewhere, err
}

// locate says where a room that does not run here is, or what became of it. The caller must hold the mutex.
func (l *localRooms) locate(id string) (exchange.Location, error) {
	s := l.server
	listing, isListed := s.directory.ByID(id)
	last, wasHere := l.ended.Get(id)
	switch {
	case isListed && listing.Process != s.id && (!wasHere || listing.Moves > last.moves):
		return exchange.Location{Address: s.members.byID[listing.Process].Address}, nil
	case wasHere && last.movedTo == "":
		return exchange.Location{}, last.reason
	case wasHere && s.members.isAlive(last.movedTo):
		moved, _ := exchange.ParseMovedReason(last.reason.Reason)
		return moved, nil
	case !s.members.isUpToDate():
		return exchange.Location{}, refuse(session.TryAgain, "the room cannot be looked up just now")
	default:
		return exchange.Location{}, refuse(Lost, "the room has ended, or its server has stopped")
	}
}
