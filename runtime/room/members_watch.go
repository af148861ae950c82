package room

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/netgen-go/netgen/runtime/room/internal/cluster"
	"github.com/netgen-go/netgen/runtime/room/internal/directory"
)

// Each key of a cluster has one of these forms.

func processKey(process string) string { return "process." + process }

func roomKey(process, room string) string { return "room." + process + "." + room }

func ticketKey(process, ticket string) string { return "ticket." + process + "." + ticket }

func matchKey(process, room string) string { return "match." + process + "." + room }

// watch follows the cluster's entries until ctx is done.
func (m *members) watch(ctx context.Context) {
	s := m.server
	for {
		err := m.cluster.Watch(ctx, m.beginWatch, m.apply)
		s.mu.Lock()
		wasInTouch := !m.heardAt.IsZero()
		m.heardAt = time.Time{}
		s.mu.Unlock()

		if wasInTouch && ctx.Err() == nil {
			s.logger.Warn("lost touch with the cluster; this server's rooms carry on", "error", err)
		}
		if !cluster.Sleep(ctx, rewatchWait) {
			return
		}
	}
}

// beginWatch puts this server's entries again, because the cluster may have lost them.
func (m *members) beginWatch() {
	s := m.server
	s.mu.Lock()
	defer s.mu.Unlock()
	m.watchedFrom = m.beats
	for _, other := range m.byID {
		other.heardAtBeat = m.beats
	}
	s.queue.forgetTickets()
	m.announce()
	m.publisher.Refresh()
}

// apply takes in one entry of the cluster.
func (m *members) apply(entry cluster.Entry) {
	s := m.server
	class, rest, _ := strings.Cut(entry.Key, ".")
	process, id, _ := strings.Cut(rest, ".")
	var err error
	switch {
	case class == "process":
		err = applyAs(s, entry, func(p *presence) { m.applyPresence(process, p, entry.Replayed) })
	case class == "room" && process != s.id:
		err = applyAs(s, entry, func(l *directory.Listing) { m.applyListing(process, id, l) })
	case class == "ticket":
		err = applyAs(s, entry, func(t *ticket) { s.queue.applyTicket(process, id, t) })
	case class == "match":
		err = applyAs(s, entry, s.queue.applyMatch)
	}
	if err != nil {
		s.logger.Warn("an entry of the cluster cannot be read", "key", entry.Key, "error", err)
	}
}

// applyAs decodes an entry, and passes it to apply with the server's mutex held. It passes nil for a deleted entry.
func applyAs[T any](s *Server, entry cluster.Entry, apply func(*T)) error {
	var value *T
	if entry.Value != nil {
		if err := json.Unmarshal(entry.Value, &value); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	apply(value)
	return nil
}

// memberOf returns the record of a process, and makes one if the process has not been heard of.
func (m *members) memberOf(process string) *member {
	if m.byID[process] == nil {
		m.byID[process] = &member{heardAtBeat: m.beats, listings: map[string]remoteListing{}}
	}
	return m.byID[process]
}

func (m *members) applyPresence(process string, p *presence, replayed bool) {
	if process == m.server.id {
		if p != nil && !replayed {
			m.noteOwnHeartbeat()
		}
		return
	}
	other := m.memberOf(process)
	switch {
	case p == nil || p.Version != callVersion || p.Workers < 1:
		m.setAlive(process, false)
	case !replayed: // A heartbeat from before the watch may be that of a process which has since died.
		other.presence = *p
		other.heardAtBeat = m.beats
		if !other.alive {
			m.setAlive(process, true)
			m.announce() // The process may be new, and should not have to wait to hear of this one.
		}
	}
}

func (m *members) setAlive(process string, alive bool) {
	other := m.byID[process]
	other.alive = alive
	for id, listing := range other.listings {
		if alive {
			m.server.directory.Put(listing.Listing)
		} else {
			m.server.directory.Remove(id, process)
		}
	}
}

func (m *members) applyListing(process, id string, l *directory.Listing) {
	other := m.memberOf(process)
	if l == nil {
		delete(other.listings, id)
		m.server.directory.Remove(id, process)
		return
	}
	l.ID = id
	l.Process = process
	other.listings[id] = remoteListing{Listing: *l, heardAtBeat: m.beats}
	if other.alive {
		m.server.directory.Put(*l)
	}
}

// noteOwnHeartbeat moves the clock of heartbeats on, and forgets whatever has been silent for too long.
func (m *members) noteOwnHeartbeat() {
	s := m.server
	m.heardAt = time.Now()
	// An announcement is an extra heartbeat, and must not make the others look slow.
	if m.heardAt.Sub(m.beatAt) < heartbeatInterval*3/4 {
		return
	}
	m.beatAt = m.heardAt
	m.beats++

	for process, other := range m.byID {
		missed := m.beats - other.heardAtBeat
		switch {
		case process == s.id:
		case other.alive && missed > deadAfter:
			s.logger.Warn("a server has stopped answering", "process", process, "rooms", len(other.listings))
			m.setAlive(process, false)
		case missed > forgetAfter:
			delete(m.byID, process)
		case m.beats%(forgetAfter/4) == 0:
			m.forgetStaleListings(process)
		}
	}
}

// forgetStaleListings removes the listings of a process whose deletion this server has missed.
func (m *members) forgetStaleListings(process string) {
	for id, listing := range m.byID[process].listings {
		if m.beats-listing.heardAtBeat > forgetAfter {
			m.applyListing(process, id, nil)
		}
	}
}
