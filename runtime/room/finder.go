package room

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/steady"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/transport"
)

const (
	// requestPatience is how long a player who has yet to play goes on trying after a failure that may pass.
	requestPatience = 15 * time.Second
	// defaultRejoinWindow is the default of [session.Options.RejoinWindow].
	defaultRejoinWindow = time.Minute
	// firstContactRetries is how many more times a server is dialled that has never answered.
	firstContactRetries = 3
	// firstRedialWait is the pause after the second failure in a row. It doubles up to maxRedialWait.
	firstRedialWait = 100 * time.Millisecond
	maxRedialWait   = time.Second
)

// finder knows where a client's room is, and how to ask for one. It is the [session.Network] of the client's session,
// and each connection that it makes is a [search].
type finder struct {
	network session.Network
	// entry is the address that the game gave.
	entry string
	// policy says which of the addresses that servers name may be dialled.
	policy addressPolicy
	// request is what the player has asked for.
	request      exchange.Request
	rejoinWindow time.Duration

	clock steady.Clock
	// now is the time of the latest update. It is zero before the first.
	now time.Time
	// startedAt is the time of the first update.
	startedAt time.Time

	// room describes the player's room. Its ID is empty until a seat has been reserved.
	room Info
	// location is where the room was last heard to be.
	location exchange.Location
	// others holds the addresses of some other servers of the game.
	others []string
	// waiting is nil unless the player is in the queue.
	waiting *Waiting
	// page is the answer to a request for a list, once that has arrived.
	page *Page
	// hasEntered is true once a room has let the player's connection in.
	hasEntered bool
	// hasPlayed is true once the player has received the room's world.
	hasPlayed bool
	// wasAnswered is true once any server has replied.
	wasAnswered bool
	moves       int

	// failures counts the attempts that have failed since the player last played or made progress in the queue.
	failures int
	// failingSince is when the first of those attempts failed.
	failingSince time.Time
	// search is the latest connection.
	search *search
}

func newFinder(address string, request exchange.Request, options session.Options) (*finder, error) {
	request.Version = exchange.Version
	request.Player = options.PlayerName
	request.Credential = options.Credential
	if err := request.Check(); err != nil {
		return nil, err
	}
	if address == "" {
		return nil, refuse(protocol.Invalid, "the server's address is empty")
	}

	f := &finder{
		network:      options.Network,
		entry:        address,
		policy:       newAddressPolicy(address),
		request:      request,
		rejoinWindow: cmp.Or(options.RejoinWindow, defaultRejoinWindow),
	}
	if f.network == nil {
		f.network = &internet{}
	}
	return f, nil
}

// Listen implements [session.Network].
func (*finder) Listen() (transport.Listener, string, error) {
	return nil, "", errors.New("the client of a room does not listen")
}

// Dial implements [session.Network]. It ignores the address, since the finder knows better where the room is.
func (f *finder) Dial(string) transport.Dialer { return roomDialer{f} }

// roomDialer is the [transport.Dialer] whose connections find the room.
type roomDialer struct{ finder *finder }

// Dial implements [transport.Dialer].
func (d roomDialer) Dial() transport.Conn { return d.finder.startSearch() }

// IsFindingRoom tells the client not to time out, and to keep showing the old world.
func (d roomDialer) IsFindingRoom() bool { return !d.finder.search.hasEntered }

// Transports implements [transport.Named].
func (d roomDialer) Transports() []string {
	f := d.finder
	named, _ := f.network.Dial(cmp.Or(f.location.Address, f.entry)).(transport.Named)
	return transport.NamesOf(named)
}

func (f *finder) setTime(now time.Time) {
	f.now = f.clock.Read(now)
	if f.startedAt.IsZero() {
		f.startedAt = f.now
	}
}

func (f *finder) notePlaying() {
	f.hasPlayed = true
	f.noteProgress()
}

func (f *finder) noteProgress() {
	f.failures = 0
	f.failingSince = time.Time{}
}

// FollowRoom decides whether the session should dial again after its connection has ended.
func (f *finder) FollowRoom(reason error, linkLost bool) error {
	if failure := f.search.failure; failure != nil {
		return failure
	}
	if refusal := refusalIn(reason); refusal != nil && refusal.Code == Moved {
		if moved, ok := exchange.ParseMovedReason(refusal.Reason); ok {
			f.location = moved
			f.moves++
			f.noteProgress()
			return nil
		}
	}

	switch {
	case linkLost && f.hasPlayed && f.rejoinWindow < 0:
		return reason
	case linkLost || hasCode(reason, session.TryAgain, SeatExpired):
		return f.noteFailure(reason)
	default:
		return reason
	}
}

// noteFailure records that an attempt to reach the room has failed. It returns nil if another attempt should be made,
// and otherwise the error to give up with.
func (f *finder) noteFailure(cause error) error {
	f.waiting = nil
	canAskAgain := !f.hasPlayed && f.request.Op != exchange.Enter
	hasSeat := f.room.ID != ""
	isUnreachable := hasCode(cause, protocol.ConnectionLost, protocol.TimedOut, protocol.TooSlow)
	switch {
	case hasSeat && canAskAgain && hasCode(cause, SeatExpired, Lost, NotFound):
		// The seat has gone before the player could take it, so the player asks for another.
		f.room = Info{}
		f.location = exchange.Location{}
		f.hasEntered = false
	case errors.Is(cause, SeatExpired):
		return refuse(session.RejoinExpired, "your seat in the room has been given up")
	case isUnreachable && !f.wasAnswered && canAskAgain && f.hasTriedFirstContact():
		return cause // The address is probably wrong.
	case isUnreachable || hasCode(cause, session.TryAgain, session.Draining):
	case hasSeat && errors.Is(cause, protocol.ServerFull):
	default:
		return cause
	}

	f.failures++
	if f.failingSince.IsZero() {
		f.failingSince = f.now
	}
	patience := requestPatience
	if f.hasPlayed {
		patience = max(f.rejoinWindow, minMovableRejoinWindow)
	}
	if f.now.Sub(f.failingSince) > patience {
		return cause
	}
	return nil
}

// hasTriedFirstContact reports whether a server that has never answered has had enough chances. A quick failure gets a
// few more, because QUIC refuses some connections when very many arrive at once.
func (f *finder) hasTriedFirstContact() bool {
	return f.failures >= firstContactRetries || f.now.Sub(f.startedAt) > silenceTimeout
}

// redialWait returns how long to wait before the next attempt. The first retry is immediate.
func (f *finder) redialWait() time.Duration {
	if f.failures < 2 {
		return 0
	}
	return doubled(firstRedialWait, f.failures-2, maxRedialWait)
}

// addresses returns the servers to try, in order. Any server can say where a room is, or that it has gone.
func (f *finder) addresses() (addresses []string) {
	candidates := slices.Concat([]string{f.entry}, f.others)
	if f.room.ID != "" {
		candidates = slices.Concat([]string{f.location.Address}, f.others, []string{f.entry})
	}
	for _, address := range candidates {
		_, isUsable := f.policy.apply(address)
		if isUsable && address != "" && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
