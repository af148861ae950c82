package room

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
)

// Every server sees every ticket. One server forms the matches of a kind: see queue_matching.go. It announces each match
// in a single entry, so either all the members of a party get their seats or none does.

// ticket is the entry of one player who waits.
type ticket struct {
	Kind    string            `json:"kind"`
	Filters map[string]string `json:"filters,omitempty"`
	Player  applicant         `json:"player"`
	// PartySize is how many members the player's party has.
	PartySize int `json:"partySize,omitzero"`
	// Since is when the player began to wait.
	Since time.Time `json:"since"`

	// process is the server to which the player is connected.
	process string
	// proposedUntil is when this server may next put the ticket in a match.
	proposedUntil time.Time
}

// match is the entry that gives some tickets their room.
type match struct {
	placement
	// Tickets holds the tickets' IDs.
	Tickets []string `json:"tickets"`
}

// waiter is a player who waits on a connection to this server.
type waiter struct {
	ticket
	id string
	// matched receives the room in which the player has a seat.
	matched chan placement
	// replaced is closed if the same player begins to wait somewhere else.
	replaced chan struct{}
}

// queue is a server's view of the cluster's queue. The server's mutex guards its fields.
type queue struct {
	server *Server
	// tickets holds the cluster's tickets that have no match, by kind and then by ID.
	tickets map[string]map[string]*ticket
	// matched holds the ID of each ticket that has been in a match lately, with the time of that match.
	matched map[string]time.Time
	// waiters holds the players who wait at this server, by the IDs of their tickets.
	waiters map[string]*waiter
	// waiterOf holds those waiters by account, if the game keeps data and the player has an account.
	waiterOf map[string]*waiter
	// changed is signalled when a ticket arrives.
	changed chan struct{}
}

func newQueue(s *Server) queue {
	return queue{
		server:   s,
		tickets:  map[string]map[string]*ticket{},
		matched:  map[string]time.Time{},
		waiters:  map[string]*waiter{},
		waiterOf: map[string]*waiter{},
		changed:  make(chan struct{}, 1),
	}
}

// timeoutFor returns how long a request may wait in the queue.
func (q *queue) timeoutFor(request exchange.Request) time.Duration {
	if k := q.server.kinds[request.Kind]; k != nil && request.Op == exchange.Queue {
		return k.Queue.Timeout
	}
	return 0
}

// wait puts a player in the queue, and returns once the player has a seat.
func (q *queue) wait(ctx context.Context, v *visit, request exchange.Request, player applicant) (placement, error) {
	k := q.server.kinds[request.Kind]
	if k == nil {
		// Another server has the kind, so this server runs an older build and is likely to be replaced.
		return placement{}, refuseAsBusy()
	}
	w, err := q.newWaiter(ctx, k, request, player)
	if err != nil {
		return placement{}, err
	}
	q.add(w)
	defer q.remove(w)
	v.waiter.Store(w)
	defer v.waiter.Store(nil)

	timeout := time.After(k.Queue.Timeout)
	for q.hasHost(k.Name) {
		select {
		case room := <-w.matched:
			return room, nil
		case <-w.replaced:
			return placement{}, refuseAsReplaced()
		case <-timeout:
			return placement{}, refuse(QueueTimedOut, "no match was found within %v", k.Queue.Timeout)
		case <-ctx.Done():
			return placement{}, ctx.Err()
		case <-time.After(heartbeatInterval):
		}
	}
	return placement{}, refuseAsDraining()
}

func (q *queue) hasHost(kind string) bool {
	s := q.server
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.members.hostsFor(kind)) > 0
}

func (q *queue) newWaiter(ctx context.Context, k *kind, request exchange.Request, player applicant) (*waiter, error) {
	if request.PartySize > k.Seats {
		const format = "a party of %d does not fit in a room of %d"
		return nil, refuse(protocol.Invalid, format, request.PartySize, k.Seats)
	}
	if request.PartySize > 1 {
		player.Party = hashOf(request.Party)
	}
	var err error
	player.Rating, err = q.server.ratingOf(ctx, player, request)
	if err != nil {
		return nil, err
	}
	return &waiter{
		id:       rand.Text(),
		matched:  make(chan placement, 1),
		replaced: make(chan struct{}),
		ticket: ticket{
			Kind:      k.Name,
			Filters:   request.Metadata,
			Player:    player,
			PartySize: request.PartySize,
			Since:     time.Now(),
		},
	}, nil
}

func (q *queue) add(w *waiter) {
	s := q.server
	s.mu.Lock()
	defer s.mu.Unlock()
	q.waiters[w.id] = w
	if account := w.Player.Account; account != "" && s.config.Data != nil {
		q.replaceWaiter(account)
		q.waiterOf[account] = w
	}
	s.members.publisher.Set(ticketKey(s.id, w.id), mustEncode(w.ticket))
}

func (q *queue) remove(w *waiter) {
	s := q.server
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(q.waiters, w.id)
	delete(q.tickets[w.Kind], w.id)
	if q.waiterOf[w.Player.Account] == w {
		delete(q.waiterOf, w.Player.Account)
	}
	s.members.publisher.Set(ticketKey(s.id, w.id), nil)
}

// replaceWaiter ends the wait of an account's player, so that nobody is matched with themselves.
func (q *queue) replaceWaiter(account string) {
	if old := q.waiterOf[account]; old != nil {
		delete(q.waiterOf, account)
		close(old.replaced)
	}
}

// progressOf describes a player's wait. It returns nil for a nil waiter.
func (q *queue) progressOf(w *waiter) *exchange.Waiting {
	if w == nil {
		return nil
	}
	s := q.server
	s.mu.Lock()
	defer s.mu.Unlock()
	return &exchange.Waiting{
		Players: max(len(q.tickets[w.Kind]), 1),
		Range:   s.kinds[w.Kind].matcherRules().RangeAfter(time.Since(w.Since)),
	}
}

// forgetTickets empties the view before a new watch of the cluster fills it again. The caller must hold the mutex.
func (q *queue) forgetTickets() { clear(q.tickets) }

// applyTicket takes in a ticket from the cluster, or its deletion. The caller must hold the mutex.
func (q *queue) applyTicket(process, id string, t *ticket) {
	if t == nil {
		for _, tickets := range q.tickets {
			delete(tickets, id)
		}
		return
	}
	_, isMatched := q.matched[id]
	hasLeft := process == q.server.id && q.waiters[id] == nil
	if isMatched || hasLeft || q.server.kinds[t.Kind] == nil || q.tickets[t.Kind][id] != nil {
		return
	}

	t.process = process
	if q.tickets[t.Kind] == nil {
		q.tickets[t.Kind] = map[string]*ticket{}
	}
	q.tickets[t.Kind][id] = t
	if old := q.waiterOf[t.Player.Account]; old != nil && old.id != id && old.Since.Before(t.Since) {
		q.replaceWaiter(t.Player.Account)
	}
	select {
	case q.changed <- struct{}{}:
	default:
	}
}

// applyMatch takes in a match from the cluster. Two servers may briefly both form matches, so a match is void if any of
// its tickets was in an earlier match. Every server sees the matches in one order, and so comes to the same verdict.
// The caller must hold the mutex.
func (q *queue) applyMatch(m *match) {
	if m == nil {
		return
	}
	for _, id := range m.Tickets {
		if _, isMatched := q.matched[id]; isMatched {
			return
		}
	}
	for _, id := range m.Tickets {
		q.matched[id] = time.Now()
		q.applyTicket("", id, nil)
		if w := q.waiters[id]; w != nil {
			delete(q.waiters, id)
			w.matched <- m.placement
		}
	}
}
