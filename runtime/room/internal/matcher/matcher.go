// Package matcher forms matches from the players who wait in a queue. It keeps no state, and reads no clock.
package matcher

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// maxNeighbours is how many parties are considered for one match, for each of its seats.
const maxNeighbours = 16

// Rules says who may play together.
type Rules struct {
	// Seats is the number of players in a full match.
	Seats int
	// Fewest is the fewest players in a match that starts short.
	Fewest int
	// Patience is how long a party waits for a full match before it accepts a short one.
	Patience time.Duration
	// Range is how far another party's rating may be from that of a party which has just begun to wait.
	Range float64
	// Widen is how much the range grows in each second.
	Widen float64
}

// RangeAfter returns the range of a party that has waited for a time.
func (r Rules) RangeAfter(waited time.Duration) float64 { return r.Range + r.Widen*waited.Seconds() }

// Ticket is one player who waits.
type Ticket struct {
	// ID names the ticket in the result of [Form].
	ID string
	// Party is the same for all the members of a party. It is ignored if PartySize is below 2.
	Party string
	// PartySize is how many members the player's party has.
	PartySize int
	Rating    float64
	Waited    time.Duration
}

// party is the tickets that must be in one match. A player who waits alone is a party of one.
type party struct {
	tickets []string
	// rating is the mean of the members' ratings.
	rating float64
	// waited is how long the party has been complete.
	waited time.Duration
	// lower and higher are the party's neighbours by rating, among the parties that have no match yet.
	lower, higher *party
	matched       bool
}

// Form returns matches, each as the IDs of its tickets. The party that has waited longest is served first, with the
// parties whose ratings are nearest to its own. Two parties can meet only if each is within the other's range.
func Form(rules Rules, tickets []Ticket) (matches [][]string) {
	parties := completeParties(tickets)
	linkByRating(parties)
	slices.SortStableFunc(parties, func(a, b *party) int { return cmp.Compare(b.waited, a.waited) })

	for _, first := range parties {
		if first.matched {
			continue
		}
		var match []string
		for _, p := range fill(rules, first) {
			p.unlink()
			match = append(match, p.tickets...)
		}
		if match != nil {
			matches = append(matches, match)
		}
	}
	return matches
}

// completeParties returns the parties whose members are all waiting.
func completeParties(tickets []Ticket) (parties []*party) {
	type partyKey struct {
		secret string
		size   int
	}
	longestFirst := func(a, b Ticket) int { return cmp.Or(cmp.Compare(b.Waited, a.Waited), cmp.Compare(a.ID, b.ID)) }
	gathering := map[partyKey]*party{}
	for _, ticket := range slices.SortedFunc(slices.Values(tickets), longestFirst) {
		key := partyKey{secret: ticket.Party, size: max(ticket.PartySize, 1)}
		p := gathering[key]
		if p == nil {
			p = &party{}
			gathering[key] = p
		}
		p.tickets = append(p.tickets, ticket.ID)
		p.rating += ticket.Rating / float64(key.size)
		p.waited = ticket.Waited
		if len(p.tickets) == key.size {
			parties = append(parties, p)
			delete(gathering, key)
		}
	}
	return parties
}

func linkByRating(parties []*party) {
	slices.SortStableFunc(parties, func(a, b *party) int { return cmp.Compare(a.rating, b.rating) })
	for i := 1; i < len(parties); i++ {
		parties[i-1].higher = parties[i]
		parties[i].lower = parties[i-1]
	}
}

// unlink marks a party as matched, and takes it out of the order by rating.
func (p *party) unlink() {
	p.matched = true
	if p.lower != nil {
		p.lower.higher = p.higher
	}
	if p.higher != nil {
		p.higher.lower = p.lower
	}
}

// neighbours visits the other unmatched parties, starting with those whose ratings are nearest.
func (p *party) neighbours(yield func(*party) bool) {
	lower, higher := p.lower, p.higher
	for lower != nil || higher != nil {
		var nearest *party
		if higher == nil || lower != nil && p.rating-lower.rating < higher.rating-p.rating {
			nearest = lower
			lower = lower.lower
		} else {
			nearest = higher
			higher = higher.higher
		}
		if !yield(nearest) {
			return
		}
	}
}

// fill returns the parties of a match that includes first, or nil if there is no such match yet.
func fill(rules Rules, first *party) []*party {
	if len(first.tickets) > rules.Seats {
		return nil
	}
	// withPlayers[n] is a set of parties that has exactly n players, or nil. Keeping one set for each total finds a
	// full match where taking the nearest parties in turn would leave a gap that no party fits.
	withPlayers := make([][]*party, rules.Seats+1)
	withPlayers[len(first.tickets)] = []*party{first}

	considered := 0
	for other := range first.neighbours {
		distance := math.Abs(other.rating - first.rating)
		isOutOfRange := distance > rules.RangeAfter(first.waited)
		if isOutOfRange || withPlayers[rules.Seats] != nil || considered == maxNeighbours*rules.Seats {
			break
		}
		considered++
		for players := rules.Seats; players > len(other.tickets); players-- {
			rest := withPlayers[players-len(other.tickets)]
			if withPlayers[players] == nil && rest != nil && rules.allAccept(rest, other) {
				withPlayers[players] = append(slices.Clip(rest), other)
			}
		}
	}

	fewest := rules.Seats
	if first.waited >= rules.Patience {
		fewest = rules.Fewest
	}
	for players := rules.Seats; players >= fewest; players-- {
		if withPlayers[players] != nil {
			return withPlayers[players]
		}
	}
	return nil
}

// allAccept reports whether a newcomer and each of the parties are within each other's range.
func (r Rules) allAccept(parties []*party, newcomer *party) bool {
	return !slices.ContainsFunc(parties, func(p *party) bool {
		return math.Abs(p.rating-newcomer.rating) > r.RangeAfter(min(p.waited, newcomer.waited))
	})
}
