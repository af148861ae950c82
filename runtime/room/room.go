package room

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"sync/atomic"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room/internal/directory"
	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
	"github.com/netgen-go/netgen/runtime/room/internal/pool"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

// Info describes a room: its ID, Kind, Name, Code and Metadata, its Seats and how many are Taken, and whether it is
// Private or Locked.
type Info = exchange.Info

// Room is one match on a [Server], as the game's code sees it. To end a room, call End on its session.
type Room struct {
	server *Server
	kind   *kind
	id     string
	// ctx is done once the room has ended on this server.
	ctx    context.Context
	cancel context.CancelFunc
	// turn holds a token while a goroutine is running the room's session. The host belongs to that goroutine.
	turn chan struct{}
	host host
	// hasNewConns is true if newConns may not be empty. It spares each tick the server's mutex.
	hasNewConns atomic.Bool
	// overruns counts the ticks that have overrun.
	overruns atomic.Uint64

	// The server's mutex guards the remaining fields.

	state roomState
	// stateChanged is closed and replaced when state changes.
	stateChanged chan struct{}
	// endedAs says how the room ended. It is zero until then.
	endedAs endKind
	listing directory.Listing
	// world is nil except while the room runs.
	world *world.World
	// task is nil until the room runs.
	task *pool.Task
	// seats holds the seats by name.
	seats map[string]*seat
	// newConns holds the connections that the session has yet to accept.
	newConns []*seatConn
	// claims holds the claims on players' data that are still open, by name. A claim can outlast its seat and its room.
	claims map[string]*openClaim
	// holds counts the reasons for the server to keep the room: its session until that has closed, and each claim that
	// is open or is being acquired.
	holds int
	// emptyTimer ends a room that has been empty for [Kind.KeepEmpty]. It is nil unless the room is empty.
	emptyTimer *time.Timer
	// moving records the attempts to move the room while its server drains.
	moving moveAttempts
	// reportedAt is when an overrun was last logged.
	reportedAt time.Time
}

// roomState is a part of a room's life. The values are bits, so that they can form a set.
type roomState uint8

const (
	// starting is the state in which the game's Setup runs. Seats can be reserved already.
	starting roomState = 1 << iota
	running
	// frozen is the state in which the room is being sent to another server. If that fails, the room runs again.
	frozen
	// ended is the state of a room that is over or has moved.
	ended
)

// newRoom returns a room that is starting. The caller has the room's turn.
func newRoom(s *Server, k *kind, listing directory.Listing) *Room {
	listing.Process = s.id
	r := &Room{
		server:       s,
		kind:         k,
		id:           listing.ID,
		turn:         make(chan struct{}, 1),
		state:        starting,
		stateChanged: make(chan struct{}),
		listing:      listing,
		seats:        map[string]*seat{},
		claims:       map[string]*openClaim{},
		holds:        1,
	}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	r.host = host{room: r, players: map[world.Peer]*seat{}}
	r.turn <- struct{}{}
	return r
}

// Of returns the room that a session belongs to, or nil if a [Server] does not run the session. A game can therefore
// use one Server function for a room and for a single match.
func Of(s *session.Session) *Room {
	if s == nil {
		return nil
	}
	network, _ := s.Network().(roomNetwork)
	return network.room
}

// Info describes the room as it is now. Any goroutine may call it.
func (r *Room) Info() Info {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return copyOf(r.listing.Info)
}

// copyOf returns an Info that the game may change. A listing's own map is shared, and is replaced but never changed.
func copyOf(info Info) Info {
	info.Metadata = maps.Clone(info.Metadata)
	return info
}

// Context returns a context that is cancelled when the room ends or moves to another server. Use it to release what the
// room holds outside its world.
func (r *Room) Context() context.Context { return r.ctx }

// SetMetadata replaces what lists show and filters match. It fails if there are over 32 entries or 1,024 bytes. Any
// goroutine may call it.
func (r *Room) SetMetadata(metadata map[string]string) error {
	cleaned, err := exchange.CleanMetadata(metadata)
	if err != nil {
		return errors.New(refusalIn(err).Reason) // The fault is the game's, so it is no refusal of a player.
	}
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.listing.Metadata = cleaned
	r.publish()
	return nil
}

// SetLocked stops or resumes the reserving of seats, for example when a match begins. Players who have a seat can still
// enter and rejoin. Any goroutine may call it.
func (r *Room) SetLocked(locked bool) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.listing.Locked = locked
	r.publish()
}

// Player is what the server knows about a player in a room.
type Player struct {
	// Name is the whole name that Auth returned, or else the name that the player asked for.
	Name string
	// Party is the same for the players who queued together, and is empty for anyone else.
	Party string
	// Rating is the rating with which the player queued.
	Rating float64
}

// Player describes a player, from the start of their OnJoin until the end of their OnLeave. Call it only from the
// room's own callbacks.
func (r *Room) Player(peer world.Peer) (p Player, found bool) {
	taken := r.host.players[peer]
	if taken == nil {
		return Player{}, false
	}
	return Player{Name: taken.Name, Party: taken.Party, Rating: taken.Rating}, true
}

func (r *Room) logger() *slog.Logger { return r.server.logger.With("room", r.id, "kind", r.kind.Name) }

func (r *Room) placement() placement {
	return placement{Room: r.id, Process: r.server.id, Address: r.server.config.Address}
}

// setState changes the room's state, and wakes whoever waits for that. The caller must hold the mutex.
func (r *Room) setState(state roomState) {
	r.state = state
	close(r.stateChanged)
	r.stateChanged = make(chan struct{})
}

// publish brings the room's listing up to date, here and in the cluster. It does nothing for a room that the server has
// yet to take over, or has let go of. The caller must hold the mutex.
func (r *Room) publish() {
	s := r.server
	if s.rooms.byID[r.id] != r {
		return
	}
	r.listing.Taken = len(r.seats)
	r.listing.Draining = s.stage != serving
	r.listing.Ended = r.state == ended
	s.directory.Put(r.listing)
	if s.config.Cluster != nil {
		s.members.publisher.Set(roomKey(s.id, r.id), mustEncode(r.listing))
	}
}

// reserve reserves a seat for a player. Asking again with the same ticket gives the same seat. The caller must hold the
// mutex.
func (r *Room) reserve(wanted reserveCall) (placement, error) {
	player := wanted.Player
	existing := r.seats[player.Seat]
	switch {
	case existing != nil && existing.Account == player.Account:
		return r.placement(), nil
	case existing != nil:
		return placement{}, refuse(protocol.Invalid, "another player has that ticket")
	case wanted.AnyRoom && r.hasKicked(player):
		return placement{}, refuse(protocol.Kicked, "that room has removed you")
	case r.listing.Locked && !wanted.WasMatched:
		return placement{}, refuse(Locked, "that room is not taking new players")
	case len(r.seats) >= r.listing.Seats:
		return placement{}, refuse(Full, "that room is full")
	case r.server.stage != serving && r.kind.OnMoved == nil:
		return placement{}, refuse(Locked, "that room's server is about to stop, so the room takes no new players")
	}
	state := newSeatState(player)
	state.AnyRoom = wanted.AnyRoom
	r.addSeat(state)
	r.publish()
	return r.placement(), nil
}

// hasKicked reports whether the room has lately kicked a player's account. The caller must hold the mutex.
func (r *Room) hasKicked(player applicant) bool {
	return r.server.rooms.removed.Contains([2]string{r.id, player.Account})
}
