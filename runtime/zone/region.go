package zone

import (
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// maxCatchUp is the most time that one update simulates. After a longer stall, the earlier ticks are skipped.
const maxCatchUp = 250 * time.Millisecond

// regionOptions is what a [Server] gives to its region.
type regionOptions struct {
	config   *Config
	protocol *world.Protocol
	loop     *updateLoop
	zone     *assignment
	lease    *lease
	journal  *journal
	lobby    *lobbyConnection
}

// region is a running zone. It runs the game's ticks, and between the ticks it handles hand-offs, checkpoints and
// players. Each of those jobs has its own type and file.
type region struct {
	config   *Config
	protocol *world.Protocol
	loop     *updateLoop
	zone     *assignment
	journal  *journal

	// game runs the gameplay code. It is nil until start has been called.
	game *server.Server
	// core gives access to the internals of the game server's world.
	core *hooks.Zone
	// refreshes spaces out the calls of refreshPlayers. A part that has news for the players resets this throttle.
	refreshes *throttle

	messenger   *messenger
	players     *playerTable
	transfer    *stateTransfer
	sender      *handOffSender
	receiver    *handOffReceiver
	checkpoints *checkpointer
	viewpoints  *viewpointReporter
	directions  *director
	rumours     *rumours
	membership  *membership

	// unsubscribe ends the subscription to the messages of other zones.
	unsubscribe func()
	// ended is true once end has been called.
	ended bool
	// endErr is the error from ending the game server.
	endErr error
}

// newRegion makes the parts of a region and connects them to each other.
func newRegion(o regionOptions) *region {
	r := &region{
		config:    o.config,
		protocol:  o.protocol,
		loop:      o.loop,
		zone:      o.zone,
		journal:   o.journal,
		core:      &hooks.Zone{},
		refreshes: &throttle{},
	}
	r.messenger = &messenger{loop: r.loop, zone: r.zone, epochs: map[uint16]uint64{}}
	r.players = &playerTable{
		loop:        r.loop,
		core:        r.core,
		byPeer:      map[world.Peer]*player{},
		usedTickets: map[world.Peer]int64{},
		left:        map[world.Peer]leaveRecord{},
	}
	r.transfer = &stateTransfer{
		config:     r.config,
		core:       r.core,
		players:    r.players,
		build:      buildOf(r.protocol),
		lastPacked: map[world.ID][]byte{},
	}
	r.sender = &handOffSender{
		config:    r.config,
		loop:      r.loop,
		zone:      r.zone,
		core:      r.core,
		journal:   r.journal,
		messenger: r.messenger,
		players:   r.players,
		transfer:  r.transfer,
		refreshes: r.refreshes,
		leaving:   map[world.ID]bool{},
	}
	r.receiver = &handOffReceiver{
		config:    r.config,
		loop:      r.loop,
		zone:      r.zone,
		core:      r.core,
		journal:   r.journal,
		messenger: r.messenger,
		players:   r.players,
		transfer:  r.transfer,
		refreshes: r.refreshes,
		inboxes:   inboxes{},
		expected:  map[handOffKey]world.Tick{},
	}
	r.checkpoints = &checkpointer{
		interval: r.config.Checkpoint,
		loop:     r.loop,
		core:     r.core,
		journal:  r.journal,
		lease:    o.lease,
		players:  r.players,
		transfer: r.transfer,
		sender:   r.sender,
		receiver: r.receiver,
	}
	r.viewpoints = &viewpointReporter{
		config:    r.config,
		loop:      r.loop,
		zone:      r.zone,
		core:      r.core,
		messenger: r.messenger,
		players:   r.players,
	}
	r.directions = &director{
		config:     r.config,
		loop:       r.loop,
		zone:       r.zone,
		core:       r.core,
		lobby:      o.lobby,
		sender:     r.sender,
		refreshes:  r.refreshes,
		neighbours: map[uint16]*neighbour{},
	}
	r.rumours = &rumours{loop: r.loop, zone: r.zone, core: r.core, players: r.players, sender: r.sender}
	r.players.onRumour = r.rumours.handle
	r.membership = &membership{
		config:      r.config,
		loop:        r.loop,
		core:        r.core,
		journal:     r.journal,
		players:     r.players,
		transfer:    r.transfer,
		sender:      r.sender,
		checkpoints: r.checkpoints,
		rumours:     r.rumours,
		refreshes:   r.refreshes,
	}
	return r
}

// start makes the game server, fills its world from the stored state, and lets players and other zones in.
func (r *region) start(stored *storedZone, listener transport.Listener) error {
	r.sender.lastSerial = stored.lastSerial
	r.receiver.inboxes = stored.inboxes
	r.players.usedTickets = stored.usedTickets
	game, err := server.New(r.protocol, r.gameConfig(stored))
	if err != nil {
		return err
	}
	r.game = game
	r.membership.game = game
	if stored.hasCheckpoint {
		if err := r.restore(stored); err != nil {
			return errors.Join(err, game.End(&protocol.Refusal{Code: protocol.ServerClosed}))
		}
	}
	game.Listen(listener)
	r.unsubscribe = r.loop.broker.Subscribe(zoneSubject(r.zone.number), r.handleZoneMessage)
	return nil
}

// gameConfig returns the game's settings, with the changes that make its server a zone.
func (r *region) gameConfig(stored *storedZone) server.Config {
	config := r.config.Game
	config.TickRate = int(r.zone.terms.TickRate)
	config.SnapshotRate = int(r.zone.terms.SnapshotRate)
	config.StartTick = max(r.zone.tickAt(r.loop.now), stored.tick)
	config.Door = &zoneDoor{
		config:     r.config,
		loop:       r.loop,
		zone:       r.zone,
		core:       r.core,
		journal:    r.journal,
		players:    r.players,
		membership: r.membership,
	}
	config.OnLeave = func(w *world.World, peer world.Peer, reason error) {
		// When the region ends, its players do not leave the game. They continue with the zone's next server.
		if !r.ended {
			r.membership.leave(w, peer, reason)
		}
	}
	config.Setup = func(w *world.World) error {
		r.core.Attach(w, stored.lastID, r.clientHandlers())
		if r.config.Game.Setup == nil {
			return nil
		}
		return r.config.Game.Setup(w)
	}
	return config
}

// restore replaces what the game's Setup spawned with the stored state.
func (r *region) restore(stored *storedZone) error {
	r.core.DestroyAllButRoot()
	if err := r.sender.resume(stored.outbox); err != nil {
		return err
	}
	r.core.Public().PredictOwnOnly(stored.ownOnly)
	r.journal.hasCheckpoint = true
	if _, err := r.transfer.importAll(stored.contents()...); err != nil {
		return fmt.Errorf("its journal: %w", err)
	}
	return nil
}

func (r *region) running() bool { return r.loop.checkRunning(r.core) }

// update does what is due, and returns when to call update again.
func (r *region) update() (next time.Time) {
	now := r.loop.now
	if r.running() && r.loop.stopping {
		r.checkpoints.storeLastAndRelease()
		return now.Add(retryEvery)
	}
	due := r.zone.tickAt(now)
	tookSnapshot := r.runTicks(due)
	if !r.running() {
		return now
	}
	r.checkpoints.update()
	if r.refreshes.due(now, refreshEvery) {
		r.refreshPlayers()
	} else if tookSnapshot {
		r.viewpoints.reportMoved()
	}
	next = r.zone.timeOf(r.core.Tick() + 1)
	if r.core.Tick() < due {
		next = next.Add(maxTickHold) // The next tick is waiting for a hand-off.
	}
	// At a slow tick rate, renewing the lease cannot wait for the next tick.
	if latest := now.Add(retryEvery); latest.Before(next) {
		return latest
	}
	return next
}

// runTicks runs the ticks up to the due tick, unless a tick must wait for a hand-off. It reports whether any of the
// ticks took a snapshot. Snapshots before the zone's first stored checkpoint do not count.
func (r *region) runTicks(due world.Tick) (tookSnapshot bool) {
	if most := r.core.Clock().Ticks(maxCatchUp); due > r.core.Tick()+most {
		r.core.SkipTo(due - most)
	}
	r.advanceHandOffs()
	for r.running() && r.core.Tick() < due && !r.receiver.holdsNextTick() {
		r.membership.removeAbsent()
		answerTransitQueries(r.core, r.players, r.sender)
		r.game.Tick()
		if r.running() && r.core.Tick()%r.core.Clock().SnapshotTicks == 0 && r.journal.hasCheckpoint {
			r.sender.checkBorders()
			tookSnapshot = true
		}
		r.advanceHandOffs()
	}
	return tookSnapshot
}

// advanceHandOffs removes the entities that leave and adds the entities that arrive. It must run between two ticks.
func (r *region) advanceHandOffs() {
	if r.running() {
		r.sender.advance()
		r.receiver.importDue()
	}
}

// refreshPlayers tells each player which zones to connect to, and reports every viewpoint to the zones near it.
func (r *region) refreshPlayers() {
	r.players.forgetLeavesOlderThan(ticketLife + r.config.Grace)
	owned := entitiesByOwner(r.core)
	reports := viewpointReports{}
	for _, peer := range r.core.Peers() {
		p := r.players.ensure(peer)
		r.viewpoints.dropStale(p)
		if !r.core.Connected(peer) {
			continue
		}
		r.rumours.claimHome(p, owned)
		p.view.setOwned(owned[peer])
		viewpoints := r.viewpoints.viewpointsOf(p)
		r.directions.updateNeededZones(p, owned[peer], viewpoints)
		r.viewpoints.addReports(reports, p, viewpoints)
		r.directions.send(p)
	}
	r.viewpoints.send(reports)
}

func (r *region) handleZoneMessage(data []byte) {
	message, ok := r.messenger.decode(data)
	if !ok {
		return
	}
	r.receiver.inboxes.from(message.From) // A checkpoint lists an inbox for every zone that has sent a message.
	if !r.messenger.accept(&message) {
		return
	}
	switch message.Topic {
	case record.Ask:
		r.receiver.handleAsk(&message)
	case record.Withdraw:
		r.receiver.handleWithdraw(&message)
	case record.Deliver:
		r.receiver.handleDeliver(&message)
	case record.Ready:
		r.sender.handleReady(&message)
	case record.Receipt:
		r.sender.handleReceipt(&message)
	case record.Look:
		r.viewpoints.handleReport(&message)
	}
}

// clientHandlers returns the handlers for the messages that clients address to the zone and not to the game.
func (r *region) clientHandlers() hooks.ZoneHandlers {
	return hooks.ZoneHandlers{
		// A client's only control message is its player's newest ticket.
		OnControl: func(peer world.Peer, ticket []byte) {
			r.noteGreeting(peer).showTicket(r.zone.key, string(ticket), r.loop.now)
		},
		OnHandOffQuery: func(peer world.Peer) {
			r.noteGreeting(peer).transitQuery = &transitQuery{lastSerial: r.sender.lastSerial}
		},
	}
}

// noteGreeting records that a player's client has sent the zone its first control message or query, and returns that
// player.
func (r *region) noteGreeting(peer world.Peer) *player {
	p := r.players.find(peer)
	if p.greetedAt.IsZero() {
		p.greetedAt = r.loop.now
	}
	return p
}

// stats returns the zone's [Stats], and leaves Epoch for the caller to set.
func (r *region) stats() Stats {
	return Stats{
		Departed:     r.sender.departed,
		Arrived:      r.receiver.arrived,
		Pending:      len(r.sender.departures),
		Checkpoints:  r.checkpoints.storedCount,
		Checkpointed: r.checkpoints.storedTick,
	}
}

// end disconnects the players, who then look for the zone's next server. Calling end again returns the same error.
func (r *region) end() error {
	if !r.ended {
		r.ended = true
		r.unsubscribe()
		r.players.unsubscribeAll()
		moving := &protocol.Refusal{Code: protocol.ServerClosed, Reason: "the zone is moving to another server"}
		r.endErr = r.game.End(moving)
	}
	return r.endErr
}
