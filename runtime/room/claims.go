package room

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room/internal/cluster"
	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
	"github.com/netgen-go/netgen/runtime/room/internal/playerdata"
)

const (
	// loadTimeout is how long it may take to load a player's data, including any eviction.
	loadTimeout = 12 * time.Second
	// evictionRetryWait is the pause before a server that did not answer is asked again.
	evictionRetryWait = 100 * time.Millisecond
)

var (
	// errUnfitData marks the error for stored data that the game's type cannot hold.
	errUnfitData = errors.New("the stored data does not fit the game's type")
	// errNotRunning is the result of a save by a room that has yet to run, or that has moved.
	errNotRunning = errors.New("the room does not hold the player's data")
)

// openClaim is a claim whose saves are being written in the background.
type openClaim struct {
	*playerdata.Claim
	// abandon stops the writing.
	abandon context.CancelCauseFunc
	// done is closed when the writing has stopped.
	done chan struct{}
}

// close lets go of the player's data, unless another server carries on with the claim.
func (c *openClaim) close(roomEndedAs endKind) {
	if roomEndedAs == endedByMove {
		c.abandon(Moved)
	} else {
		c.Release()
	}
}

// awaitData returns once the seat has its player's data. The first call starts to load that data.
func (s *seat) awaitData(ctx context.Context) error {
	r := s.room
	r.server.mu.Lock()
	s.hasData = s.hasData || r.server.config.Data == nil
	if s.hasData {
		r.server.mu.Unlock()
		return nil
	}
	if s.loading == nil && !s.isDropped() {
		s.loading = make(chan struct{})
		r.holds++
		go s.load()
	}
	loaded := s.loading
	r.server.mu.Unlock()

	select {
	case <-loaded:
		return nil
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	case <-ctx.Done():
		s.room.server.rooms.cancelReservation(r.id, s.Seat)
		return ctx.Err()
	}
}

// load claims and decodes the player's data. If that fails, it drops the seat.
func (s *seat) load() {
	r := s.room
	defer r.releaseHold()
	claim, err := s.acquire()
	if err != nil && !s.isDropped() {
		r.logger().Error("a player's data could not be loaded", "account", s.Account, "error", err)
	}

	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	if err != nil {
		s.drop(refusalForStoreError(err))
		return
	}
	if claim != nil {
		s.keep(claim)
	}
	if !s.isDropped() {
		s.hasData = true
		close(s.loading)
	}
}

// acquire sets the seat's data. It returns the claim on that data, or nil for a player who has no identity.
func (s *seat) acquire() (*playerdata.Claim, error) {
	server := s.room.server
	decode := func(stored []byte) (err error) {
		s.data, err = server.decodeData(s.Name, stored)
		return err
	}
	if s.Account == "" {
		return nil, decode(nil)
	}

	ctx, cancel := context.WithTimeout(s.ctx, loadTimeout)
	defer cancel()
	claim := s.newClaim()
	evict := func(holder playerdata.Holder) error { return server.evict(ctx, holder) }
	return claim, claim.Acquire(ctx, evict, decode)
}

func (s *seat) newClaim() *playerdata.Claim {
	server := s.room.server
	holder := playerdata.Holder{Claim: s.Claim, Room: s.room.id, Process: server.id}
	return &playerdata.Claim{Store: safeStore{server.config.Store}, Key: s.Account, Holder: holder}
}

func (s *Server) decodeData(name string, stored []byte) (value playerValue, err error) {
	err = fault.Safely(func() (err error) {
		value, err = s.config.Data.decode(name, stored)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnfitData, err)
	}
	return value, nil
}

// refusalForStoreError returns what a player is told when their data cannot be loaded.
func refusalForStoreError(err error) *protocol.Refusal {
	if errors.Is(err, errUnfitData) || errors.Is(err, playerdata.ErrUnreadable) {
		return refuse(protocol.Internal, "your saved data cannot be read; it has been left as it is")
	}
	return refuseAsBusy()
}

// keep starts to write a claim's saves. The caller must hold the mutex.
func (s *seat) keep(claim *playerdata.Claim) {
	r := s.room
	server := r.server
	ctx, abandon := context.WithCancelCause(server.ctx)
	open := &openClaim{Claim: claim, abandon: abandon, done: make(chan struct{})}
	s.claim = open
	r.claims[s.Claim] = open
	r.holds++
	if s.isDropped() {
		open.close(r.endedAs)
	}

	go func() {
		defer r.releaseHold()
		defer abandon(nil)
		err := claim.Run(ctx, server.countSave)
		wasLost := err != nil && ctx.Err() == nil
		if wasLost {
			r.logger().Warn("a room has lost a player's data, and its changes", "account", s.Account, "error", err)
		}

		server.mu.Lock()
		defer server.mu.Unlock()
		delete(r.claims, s.Claim)
		close(open.done)
		if wasLost {
			s.evict()
		}
	}()
}

// save asks for the player's data to be stored as it is now. The caller must have the room's turn.
func (s *seat) save() (written <-chan error, err error) {
	if s.data == nil || s.Account == "" {
		return nil, ErrNoIdentity
	}
	if panicked := s.room.host.panicked; panicked != nil {
		return nil, panicked // The data may be half changed.
	}
	encoded, err := s.data.encode()
	if err != nil {
		return nil, err
	}
	s.room.server.mu.Lock()
	defer s.room.server.mu.Unlock()
	if s.claim == nil || s.isDropped() {
		return nil, errNotRunning
	}
	return s.claim.Save(encoded), nil
}

// ratingOf returns the rating with which a player waits in the queue.
func (s *Server) ratingOf(ctx context.Context, player applicant, request exchange.Request) (float64, error) {
	if s.config.Data == nil || !s.config.Data.hasRating() {
		return request.Rating, nil
	}
	var stored []byte
	var value playerValue
	var err error
	if player.Account != "" {
		stored, err = playerdata.Peek(ctx, safeStore{s.config.Store}, player.Account)
	}
	if err == nil {
		value, err = s.decodeData(player.Name, stored)
	}
	if err != nil {
		s.logger.Error("a player's rating could not be loaded", "account", player.Account, "error", err)
		return 0, refusalForStoreError(err)
	}

	rating := value.rating(request.Kind)
	if exchange.CheckRating(rating) != nil {
		return 0, fmt.Errorf("the game's Rating returned %v for %s", rating, player.Account)
	}
	return rating, nil
}

// evict asks the seat that holds a player's data to save it and let it go. It asks every living server that may have
// that seat, because the seat's room may be moving. It returns an error if ctx is done first. A living server may still
// be trying to save, so the data is taken only from a server that has died.
func (s *Server) evict(ctx context.Context, holder playerdata.Holder) error {
	// answered says, for each process that may have the seat, whether the process has answered.
	answered := map[string]bool{holder.Process: false}
	for {
		process := s.nextToAsk(holder.Room, answered)
		if process == "" {
			return nil
		}
		result, err := s.call(ctx, process, call{Evict: &holder})
		if err != nil && !cluster.Sleep(ctx, evictionRetryWait) {
			return fmt.Errorf("room %s has not let go of the data: %w", holder.Room, err)
		}
		answered[process] = err == nil
		if _, isKnown := answered[result.Process]; !isKnown {
			answered[result.Process] = false
		}
	}
}

// nextToAsk returns a living process that may have a room and has not answered, or "" if there is none.
func (s *Server) nextToAsk(room string, answered map[string]bool) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if listing, found := s.directory.ByID(room); found && !answered[listing.Process] {
		return listing.Process
	}
	for process, hasAnswered := range answered {
		if !hasAnswered && s.members.isAlive(process) {
			return process
		}
	}
	return ""
}

// evict returns once this server no longer holds a player's data under a claim. If the claim's room has moved, the
// result names the room's new process.
func (l *localRooms) evict(ctx context.Context, holder playerdata.Holder) (placement, error) {
	s := l.server
	done, err := l.beginEviction(ctx, holder)
	if err != nil {
		return placement{}, err
	}
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
			return placement{}, ctx.Err()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	last, _ := l.ended.Get(holder.Room)
	return placement{Process: last.movedTo}, nil
}

// beginEviction removes a claim's player. It returns a channel that is closed when the claim has ended, or nil if the
// claim is not open here.
func (l *localRooms) beginEviction(ctx context.Context, holder playerdata.Holder) (done <-chan struct{}, err error) {
	s := l.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := l.awaitSteady(ctx, holder.Room, frozen); err != nil {
		return nil, err
	}
	r := l.byID[holder.Room]
	if r == nil && s.arrivals.has(holder.Room) {
		return nil, refuseAsBusy()
	}
	if r == nil {
		return nil, nil
	}
	for _, taken := range r.seats {
		if taken.Claim == holder.Claim {
			taken.evict()
		}
	}
	if open := r.claims[holder.Claim]; open != nil {
		return open.done, nil
	}
	return nil, nil
}
