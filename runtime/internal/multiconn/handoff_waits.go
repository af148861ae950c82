package multiconn

import (
	"maps"
	"math"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/clientconn"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/predict"
	"github.com/netgen-go/netgen/runtime/protocol"
)

const (
	// maxHandOffWait is the longest that an entity is kept while waiting for a server that does not answer.
	// It outlasts the takeover of a zone by a spare server, with the default lease.
	maxHandOffWait = 10 * time.Second
	// never is the tick of a pending despawn that is being held back.
	never = protocol.Tick(math.MaxInt64)
)

// handOffWaits delays the despawn of an entity that one server has handed off, until it is certain that no other server
// is about to send the entity.
//
// No timer can tell when that is, because a lost packet or a slow broker may hold the new server's message up for
// seconds. So the client sends a query to all its servers, and waits for every answer. That is one round. A server
// answers on its stream, once each entity that the player saw leave that server has reached its new zone. After one
// round the entity has therefore arrived. After a second round its new server has sent the entity, if the player is to
// see it at all.
type handOffWaits struct {
	session *clientconn.Session
	// waits holds the handed-off entities that have a pending despawn.
	waits map[entity.Ref]wait
	// servers holds the open connections that have joined.
	servers map[*clientconn.Conn]*queriedServer
	// begun counts the rounds that have begun.
	begun uint64
	// finished counts the rounds that every server has answered.
	finished uint64
}

// wait is one despawn that is being held back.
type wait struct {
	// dueAt is the tick at which the despawn was to happen.
	dueAt protocol.Tick
	// round is the number of the round of queries that must finish before the despawn goes ahead.
	round uint64
	// since is when the wait began.
	since time.Time
}

// queriedServer records whether one server has answered the client's hand-off queries.
type queriedServer struct {
	joinedAt time.Time
	// answers says that the server has answered at least once: see [Conn.Greet].
	// A server of an older build never answers, and is not waited for.
	answers bool
	// owesAnswer says that the server has yet to answer in the current round.
	owesAnswer bool
}

func newHandOffWaits(s *clientconn.Session) handOffWaits {
	return handOffWaits{session: s, servers: map[*clientconn.Conn]*queriedServer{}}
}

func (h *handOffWaits) serverOf(c *clientconn.Conn) *queriedServer {
	if h.servers[c] == nil {
		h.servers[c] = &queriedServer{joinedAt: h.session.Now}
	}
	return h.servers[c]
}

func (h *handOffWaits) noteAnswer(from *clientconn.Conn) {
	server := h.serverOf(from)
	server.answers = true
	server.owesAnswer = false
}

// update runs in each update of the client, after everything has been received and before pending despawns are carried
// out.
func (h *handOffWaits) update() {
	maps.DeleteFunc(h.servers, func(c *clientconn.Conn, _ *queriedServer) bool { return !c.IsOpen() })
	anyJoining := false
	roundIsOpen := false
	for c := range h.session.Open {
		if c.State != clientconn.Connected {
			anyJoining = true
			continue
		}
		server := h.serverOf(c)
		// A server that has only just been joined may not know yet where the player sees from.
		anyJoining = anyJoining || h.session.Now.Sub(server.joinedAt) < predict.HandOffGrace
		roundIsOpen = roundIsOpen || server.owesAnswer
	}
	if !roundIsOpen {
		h.finished = h.begun
	}
	if h.holdDespawns(anyJoining) && !roundIsOpen {
		h.beginRound()
	}
}

func (h *handOffWaits) beginRound() {
	h.begun++
	for c, server := range h.servers {
		server.owesAnswer = server.answers
		if server.owesAnswer {
			sendHandOffQuery(c)
		}
	}
}

func sendHandOffQuery(c *clientconn.Conn) {
	if c.State == clientconn.Connected {
		// If the queue is full, the query is lost, and the wait ends after maxHandOffWait.
		_ = c.Link.PushReliable(message.FrameHeader{Kind: message.HandOffQuery}, nil)
	}
}

// holdDespawns holds back or releases the despawn of each entity that was handed off.
// It reports whether any despawn is still being held back.
func (h *handOffWaits) holdDespawns(anyJoining bool) (anyHeld bool) {
	pending := h.session.Replica.Despawns.Pending
	if len(pending)+len(h.waits) == 0 {
		return false
	}
	now := h.session.Now
	waits := map[entity.Ref]wait{}
	for i := range pending {
		despawn := &pending[i]
		if !despawn.HandedOff {
			continue
		}
		isHeld := despawn.Tick == never
		w, known := h.waits[despawn.Entity]
		// A despawn with another tick means that the entity has come back, and has been handed off again.
		if !known || !isHeld && despawn.Tick != w.dueAt {
			w = wait{dueAt: despawn.Tick, round: h.begun + 2, since: now}
		}
		if anyJoining && isHeld {
			w.round = max(w.round, h.begun+1)
		}
		waits[despawn.Entity] = w

		despawn.Tick = w.dueAt
		if h.finished < w.round && now.Sub(w.since) < maxHandOffWait {
			despawn.Tick = never
			anyHeld = true
		}
	}
	h.waits = waits
	return anyHeld
}
