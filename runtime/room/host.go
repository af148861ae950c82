package room

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

// host runs one room's session, and keeps the session's players in step with the room's seats. Only the goroutine that
// has the room's turn may use it.
type host struct {
	room *Room
	// session is nil until the room has started, and again once the session has closed.
	session *session.Session
	// gameConfig is the config that the game's Server function returned.
	gameConfig server.Config
	tickRate   int
	// hasTicked is true once the session has been updated.
	hasTicked bool
	// wasDraining is true once the game has called Drain on the session.
	wasDraining bool
	// panicked is the first panic that the game's code has had, or nil.
	panicked error

	// players holds the seat of each player in the game.
	players map[world.Peer]*seat
	// arriving is the seat of the player whose handshake is being handled. admit sets it for onJoin.
	arriving *seat
	// leavers holds the players who have left during this update. Their data is saved at the end of the update, when it
	// is known that nothing has panicked.
	leavers []leaver

	// followers is the state of the wait for a moved room's players.
	followers followers
	sampler   sampler
}

type leaver struct {
	seat   *seat
	reason error
}

// open starts the session. If saved is not nil, the session resumes that saved world.
func (h *host) open(saved []byte) error {
	r := h.room
	game := r.kind.Game
	game.Server = func(s *session.Session) server.Config {
		h.gameConfig = r.kind.Game.Server(s)
		return h.serverConfig(saved)
	}
	info := r.Info()
	options := r.kind.Session
	options.Network = roomNetwork{room: r}
	options.Name = info.Name
	options.Slots = info.Seats
	options.Auth = h.admit
	options.OnError = h.reporter(options.OnError)

	opened, err := session.Host(game, options)
	if err != nil {
		return cmp.Or(h.panicked, err)
	}
	h.session = opened
	h.tickRate = hooks.Of(opened.World()).Clock().TickRate
	if saved == nil {
		h.removeSavedPlayers()
	}
	return h.panicked
}

// removeSavedPlayers removes the players of a world that the game has restored itself. They have no seats, and so could
// never come back.
func (h *host) removeSavedPlayers() {
	for _, peer := range slices.Collect(h.session.World().Peers()) {
		_ = h.session.Server().Remove(peer, refuseAsExpired()) // A panic in the game's code is noted by its OnError.
	}
}

// serverConfig returns the game's config with the room's callbacks in place of the game's.
func (h *host) serverConfig(saved []byte) server.Config {
	config := h.gameConfig
	if saved != nil {
		config.Restore = saved
	}
	// The rooms already keep every core busy, so more goroutines for each snapshot would only add cost.
	config.Workers = cmp.Or(config.Workers, 1)
	config.OnJoin = h.onJoin
	config.OnLeave = h.onLeave
	config.Step = h.step
	if config.OnError != nil {
		config.OnError = h.reporter(config.OnError)
	}
	return config
}

// reporter returns an OnError that notes a panic, and passes every error on to the game's own OnError, if there is one.
func (h *host) reporter(gameOnError func(error)) func(error) {
	return func(err error) {
		isPanic := errors.Is(err, fault.ErrPanic)
		if isPanic && h.panicked == nil {
			h.panicked = err
		}
		if gameOnError != nil {
			gameOnError(err)
		} else if !isPanic {
			h.room.logger().Warn("netgen room", "error", err)
		}
	}
}

// admit is the session's Auth. The credential in a client's hello is the ticket of its seat.
func (h *host) admit(applicant session.Applicant) (name string, err error) {
	r := h.room
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	h.arriving = r.seats[hashOf(applicant.Credential)]
	switch {
	case h.arriving == nil || !h.arriving.hasData:
		return "", refuseAsExpired()
	case h.arriving.Peer != 0:
		return "", session.Deny("somebody is in that seat already")
	default:
		return h.arriving.Name, nil
	}
}

func (h *host) onJoin(w *world.World, peer world.Peer) error {
	if !h.arriving.take(peer) {
		return refuseAsExpired()
	}
	h.players[peer] = h.arriving
	if h.gameConfig.OnJoin == nil {
		return nil
	}
	return h.gameConfig.OnJoin(w, peer)
}

func (h *host) onLeave(w *world.World, peer world.Peer, reason error) {
	taken := h.players[peer]
	if taken == nil {
		return
	}
	defer delete(h.players, peer)
	h.leavers = append(h.leavers, leaver{seat: taken, reason: reason})
	if h.gameConfig.OnLeave != nil {
		h.gameConfig.OnLeave(w, peer, reason)
	}
}

func (h *host) step(w *world.World) {
	if h.gameConfig.Step != nil && h.panicked == nil && !h.followers.areAwaited(h.session) {
		h.gameConfig.Step(w)
	}
}

// update runs the session's ticks up to a time. It returns an error if the game's code has panicked.
func (h *host) update(due time.Time) error {
	// The server counts its ticks from its first update. Later updates come half a tick late by that count, so that no
	// rounding can leave a tick not quite due.
	if h.hasTicked {
		due = due.Add(time.Second / time.Duration(2*h.tickRate))
	}
	h.hasTicked = true
	h.session.Update(due)
	if h.panicked != nil {
		return h.panicked
	}

	if h.session.Draining() && !h.wasDraining {
		h.wasDraining = true
		h.room.SetLocked(true) // The session would refuse anyone for whom a seat was reserved.
	}
	h.followers.areAwaited(h.session)
	h.sampler.sampleIfDue(h, due)
	h.saveLeavers()
	if h.session.Err() != nil || hooks.Of(h.session.World()).Closed() {
		reason := cmp.Or(refusalIn(h.session.Err()), refuse(session.Ended, "the match is over"))
		r := h.room
		r.server.mu.Lock()
		defer r.server.mu.Unlock()
		r.end(reason, endedInOrder)
	}
	return nil
}

// saveLeavers saves the data of the players who have left, and frees their seats.
func (h *host) saveLeavers() {
	for _, left := range h.leavers {
		left.seat.leave(left.reason)
	}
	h.leavers = slices.Delete(h.leavers, 0, len(h.leavers))
}

// close tells the players why the room has ended, and closes the session.
func (h *host) close(reason *protocol.Refusal) error {
	if h.session == nil {
		return nil
	}
	if reason.Code == Moved {
		clear(h.players) // The players have not left, so the game is not told that they have.
	}
	err := errors.Join(h.session.Server().End(reason), h.session.Close())
	h.sampler.sample(h)
	h.session = nil
	if h.panicked != nil {
		return h.panicked
	}
	h.saveLeavers()
	return err
}
