package zone

import (
	"maps"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// player is what a zone knows of a player who is connected to the zone, has a home in it, or owns an entity in it.
type player struct {
	peer world.Peer
	// unsubscribe ends the subscription to the rumours about the player.
	unsubscribe func()

	// joinUnstored is true from when OnJoin runs for the player until the journal has stored the join.
	joinUnstored bool
	// hasLobbyTicket is true while the player's ticket is the one from the lobby, which is valid only in the zone where
	// the player first joins.
	hasLobbyTicket bool
	// ticketExpiry is when the player's newest known ticket expires.
	ticketExpiry time.Time
	// renewedTicket is the ticket that this zone last signed for the current connection, or is empty.
	renewedTicket string
	// renewedTicketExpiry is when renewedTicket expires, in seconds since 1970.
	renewedTicketExpiry int64
	// ticketChecks spaces out the checks of the tickets that the client sends.
	ticketChecks throttle

	// greetedAt is when the first control message came on the current connection, or zero before that.
	greetedAt time.Time
	// lastConnectedAt is the last time at which the player had a connection, or else when this record was made.
	lastConnectedAt time.Time
	// homeClaims spaces out this zone's claims to be the player's home.
	homeClaims throttle
	// transitQuery is the client's unanswered query, or nil.
	transitQuery *transitQuery

	// neededZones lists the zones that the player was last told to connect to.
	neededZones []uint16
	// lastDirections is the last [record.Directions] that was sent on the current connection, encoded.
	lastDirections []byte
	view           playerView
}

// beginConnection resets the state that belongs to one connection. t is the ticket that opened the connection.
func (p *player) beginConnection(t ticket) {
	p.ticketExpiry = t.Expires.Time()
	p.hasLobbyTicket = t.Joins != nil
	p.renewedTicket = ""
	p.renewedTicketExpiry = 0
	p.greetedAt = time.Time{}
	p.lastDirections = nil
	p.transitQuery = nil
}

// showTicket checks a renewed ticket that the client has sent. A valid ticket extends the time for which the player may
// stay connected to this zone.
func (p *player) showTicket(key sign.Key, signed string, now time.Time) {
	// Checking a signature is slow, so limit how often a client can cause a check.
	if !p.ticketChecks.due(now, refreshEvery) {
		return
	}
	t, err := verifyTicket(key, signed, now)
	if err == nil && t.Player == p.peer && t.Expires.Time().After(p.ticketExpiry) {
		p.ticketExpiry = t.Expires.Time()
	}
}

// leaveRecord says why and when a player left the world.
type leaveRecord struct {
	reason *protocol.Refusal
	at     time.Time
}

// playerTable holds what a zone knows of its players.
type playerTable struct {
	loop *updateLoop
	core *hooks.Zone
	// onRumour receives what other zones publish about a player in byPeer.
	onRumour func(peer world.Peer, data []byte)
	byPeer   map[world.Peer]*player
	// usedTickets has the players who have joined the world in this zone, so that a ticket from the lobby
	// cannot run OnJoin twice. The value is when the player's ticket expires, in seconds since 1970.
	usedTickets map[world.Peer]int64
	// left records the players who have left the world, so that they cannot come back with an old ticket. An entry is
	// kept until no such ticket can still be accepted.
	left map[world.Peer]leaveRecord
}

// find returns a player's record, or nil.
func (t *playerTable) find(peer world.Peer) *player { return t.byPeer[peer] }

// ensure returns a player's record, and creates the record if needed.
func (t *playerTable) ensure(peer world.Peer) *player {
	if p := t.byPeer[peer]; p != nil {
		return p
	}
	onRumour := func(data []byte) { t.onRumour(peer, data) }
	p := &player{
		peer:            peer,
		lastConnectedAt: t.loop.now,
		unsubscribe:     t.loop.broker.Subscribe(playerSubject(peer), onRumour),
		view:            newPlayerView(),
	}
	t.byPeer[peer] = p
	return p
}

// addToGame makes a player a peer of this zone's world, and returns the player's record.
func (t *playerTable) addToGame(peer world.Peer, name string) *player {
	t.core.AddPeer(peer)
	t.core.SetName(peer, name)
	return t.ensure(peer)
}

// importResident makes this zone the home of a player who comes from a hand-off or from the journal.
func (t *playerTable) importResident(resident record.Player) {
	p := t.addToGame(resident.Peer, resident.Name)
	t.core.AddResident(resident.Peer, resident.Calls)
	t.applyRemoteViewpoints(p)
	for _, id := range resident.Focus {
		if e, found := t.core.Find(id); found {
			t.core.AddFocus(resident.Peer, e)
		}
	}
}

// applyRemoteViewpoints gives the game server the viewpoints of a player that are not entities of this zone.
func (t *playerTable) applyRemoteViewpoints(p *player) {
	points := p.view.remotePoints()
	if points == nil && !t.core.IsHome(p.peer) {
		// With nil, a player who has no viewpoint would keep their last one. Only the player's home zone does that, so
		// pass an empty list.
		points = []hooks.Point{}
	}
	t.core.SetRemoteViewpoints(p.peer, points)
}

// remove forgets a player who has left this zone.
func (t *playerTable) remove(peer world.Peer) {
	t.ensure(peer).unsubscribe()
	t.core.Forget(peer)
	delete(t.byPeer, peer)
}

func (t *playerTable) unsubscribeAll() {
	for _, p := range t.byPeer {
		p.unsubscribe()
	}
}

// markLeft notes that a player has left the whole world.
func (t *playerTable) markLeft(peer world.Peer, reason *protocol.Refusal) {
	t.left[peer] = leaveRecord{reason: reason, at: t.loop.now}
}

// leaveReason returns why a player has left the world, or nil if the player is not known to have left.
func (t *playerTable) leaveReason(peer world.Peer) *protocol.Refusal { return t.left[peer].reason }

func (t *playerTable) hasLeft(peer world.Peer) bool { return t.leaveReason(peer) != nil }

func (t *playerTable) forgetLeavesOlderThan(age time.Duration) {
	maps.DeleteFunc(t.left, func(_ world.Peer, leave leaveRecord) bool { return t.loop.since(leave.at) > age })
}

// hasJoinedHere reports whether a player has already used a ticket from the lobby in this zone.
func (t *playerTable) hasJoinedHere(peer world.Peer) bool {
	_, used := t.usedTickets[peer]
	return used
}

// exportUsedTickets forgets the tickets that expired long ago, and returns the others for a checkpoint.
func (t *playerTable) exportUsedTickets() []record.Entered {
	maps.DeleteFunc(t.usedTickets, func(_ world.Peer, expiry int64) bool {
		return expiry+int64(ticketLife.Seconds()) < t.loop.now.Unix()
	})
	var used []record.Entered
	for _, peer := range slices.Sorted(maps.Keys(t.usedTickets)) {
		used = append(used, record.Entered{Peer: peer, Until: t.usedTickets[peer]})
	}
	return used
}
