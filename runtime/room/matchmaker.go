package room

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room/internal/cluster"
	"github.com/netgen-go/netgen/runtime/room/internal/directory"
	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
	"github.com/netgen-go/netgen/runtime/session"
)

const (
	// quickPlayTries is how many open rooms quick play tries before it asks for a new one.
	quickPlayTries = 3
	// directoryLag is how long a search that finds nothing waits before it looks once more. The listing of a room that
	// has just been created or moved may still be on its way from another server.
	directoryLag = 250 * time.Millisecond
)

// matchmaker chooses a room for each request, on whichever server. The directory only suggests a room. The room's own
// server decides whether there is a seat, which is why a room never overfills.
type matchmaker struct{ server *Server }

// answer answers any request except one to enter a room.
func (m matchmaker) answer(ctx context.Context, v *visit, request exchange.Request) (reply exchange.Reply, err error) {
	s := m.server
	if err := s.guard.requests.charge(v.address); err != nil {
		return reply, err
	}
	if err := m.checkKind(request); err != nil {
		return reply, err
	}
	player, err := s.identify(ctx, request, v.address)
	if err != nil {
		return reply, err
	}

	var reserved placement
	switch request.Op {
	case exchange.List:
		return exchange.Reply{Page: new(m.list(request))}, nil
	case exchange.QuickPlay:
		reserved, err = m.quickPlay(ctx, request, player, v.address)
	case exchange.Create:
		reserved, err = m.create(ctx, request, player, v.address)
	case exchange.Queue:
		reserved, err = s.queue.wait(ctx, v, request, player)
	default:
		reserved, err = m.joinChosenRoom(ctx, request, player, v.address)
	}
	if err != nil {
		return reply, err
	}
	reply.Seat = &exchange.Seat{Room: reserved.Room, Address: reserved.Address, Here: reserved.Process == s.id}
	return reply, nil
}

// checkKind refuses a request that needs a kind of room which no server has.
func (m matchmaker) checkKind(request exchange.Request) error {
	s := m.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if request.Op == exchange.ByCode || request.Op == exchange.ByID || s.members.anyHas(request.Kind) {
		return nil
	}
	return refuse(UnknownKind, "this game has no rooms of the kind %q", request.Kind)
}

func (m matchmaker) list(request exchange.Request) exchange.Page {
	s := m.server
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.directory.Page(request.Kind, request.Metadata, request.After, cmp.Or(request.Limit, exchange.MaxPage))
}

func (m matchmaker) quickPlay(
	ctx context.Context, request exchange.Request, player applicant, address string,
) (placement, error) {
	s := m.server
	// passedOver holds the IDs of the rooms that have refused, and of the processes that have not answered.
	passedOver := map[string]bool{}
	isUntried := func(l *directory.Listing) bool {
		isUsable := s.members.canReach(l.Process) && s.members.mayServe(l.Process, l.Kind, player)
		return isUsable && !passedOver[l.ID] && !passedOver[l.Process]
	}
	for range quickPlayTries {
		s.mu.Lock()
		open, found := s.directory.FindOpen(request.Kind, request.Metadata, isUntried)
		s.mu.Unlock()
		if !found {
			break
		}

		reserve := reserveCall{Room: open.ID, Player: player, Filters: request.Metadata, AnyRoom: true}
		answer, err := s.call(ctx, open.Process, call{Reserve: &reserve})
		if err == nil {
			return answer.placement, nil
		}
		passedOver[open.ID] = true
		passedOver[open.Process] = refusalIn(err) == nil
	}

	if err := s.guard.creations.charge(address); err != nil {
		return placement{}, err
	}
	return m.place(ctx, placeCall{
		Kind:     request.Kind,
		Metadata: request.Metadata,
		Players:  []applicant{player},
		MayShare: true,
	})
}

func (m matchmaker) create(
	ctx context.Context, request exchange.Request, player applicant, address string,
) (placement, error) {
	if err := m.server.guard.creations.charge(address); err != nil {
		return placement{}, err
	}
	return m.place(ctx, placeCall{
		Kind:     request.Kind,
		Name:     request.Name,
		Metadata: request.Metadata,
		Private:  request.Private,
		Players:  []applicant{player},
	})
}

// place has the least loaded server that is willing create a room, and reserve the players' seats in it.
func (m matchmaker) place(ctx context.Context, wanted placeCall) (placement, error) {
	s := m.server
	s.mu.Lock()
	hosts := s.members.hostsFor(wanted.Kind)
	cannotServe := func(host string) bool { return !s.members.mayServe(host, wanted.Kind, wanted.Players...) }
	// If no server has a build that suits the players, any will do. Its room then tells them what is wrong.
	if suitable := slices.DeleteFunc(slices.Clone(hosts), cannotServe); len(suitable) > 0 {
		hosts = suitable
	}
	s.mu.Unlock()

	var failure error = refuseAsDraining()
	for _, host := range hosts {
		answer, err := s.call(ctx, host, call{Place: &wanted})
		switch {
		case err == nil:
			return answer.placement, nil
		case refusalIn(err) == nil:
			failure = refuseAsBusy()
		case hasCode(err, protocol.ServerFull, session.Draining):
			failure = err
		default:
			return placement{}, err
		}
	}
	return placement{}, failure
}

// joinChosenRoom reserves a seat in the room that a request names by its code or its ID.
func (m matchmaker) joinChosenRoom(
	ctx context.Context, request exchange.Request, player applicant, address string,
) (placement, error) {
	s := m.server
	chosen, found, err := m.lookUp(request, address)
	if err != nil {
		return placement{}, err
	}
	if !found && cluster.Sleep(ctx, directoryLag) {
		s.mu.Lock()
		chosen, found = m.find(request)
		s.mu.Unlock()
	}
	if !found {
		return placement{}, m.refuseAsUnknown(request)
	}

	answer, err := s.call(ctx, chosen.Process, call{Reserve: &reserveCall{Room: chosen.ID, Player: player}})
	if err != nil && (refusalIn(err) == nil || errors.Is(err, Moved)) {
		return placement{}, refuseAsBusy()
	}
	return answer.placement, err
}

// lookUp is like find, but counts a wrong code against the limit on guesses. It checks and charges that limit in one
// step, so that guesses which arrive together cannot all get past it.
func (m matchmaker) lookUp(request exchange.Request, address string) (l directory.Listing, found bool, err error) {
	s := m.server
	s.mu.Lock()
	defer s.mu.Unlock()
	l, found = m.find(request)
	switch {
	case request.Op != exchange.ByCode:
		return l, found, nil
	case found:
		return l, true, s.guard.wrongCodes.check(address)
	default:
		return l, false, s.guard.wrongCodes.charge(address)
	}
}

// find returns the room that a request names. Only its code finds a private room. The caller must hold the mutex.
func (m matchmaker) find(request exchange.Request) (l directory.Listing, found bool) {
	rooms := m.server.directory
	if request.Op == exchange.ByCode {
		return rooms.ByCode(directory.NormaliseCode(request.Code))
	}
	l, found = rooms.ByID(request.Room)
	return l, found && !l.Private && !l.Ended
}

func (m matchmaker) refuseAsUnknown(request exchange.Request) error {
	s := m.server
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.members.isIsolated():
		return refuse(protocol.NotConnected, "the room cannot be looked up just now; try again in a moment")
	case request.Op == exchange.ByCode:
		return refuse(NotFound, "no room has that code")
	default:
		return refuseAsEnded()
	}
}
