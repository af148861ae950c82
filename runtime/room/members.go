package room

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room/internal/cluster"
	"github.com/netgen-go/netgen/runtime/room/internal/directory"
	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
)

// A server measures the silence of others by its own heartbeats that come back to it through the cluster, and not by
// the clock. So while the cluster is down, nobody is taken for dead.
const (
	// heartbeatInterval is how often a server puts its [presence].
	heartbeatInterval = time.Second
	// deadAfter is how many heartbeats a server may miss before its rooms leave the directory.
	deadAfter = 4
	// forgetAfter is how many heartbeats pass before a server or a listing that is not refreshed is forgotten.
	forgetAfter = int(cluster.Lifetime / heartbeatInterval)
	// isolatedAfter is how long a server may go without hearing its own heartbeat before it stops relying on others.
	isolatedAfter = 5 * heartbeatInterval / 2
	// farewellTimeout is how long a server that is stopping tries to tell the cluster so.
	farewellTimeout = time.Second
	// rewatchWait is the pause before a server watches its cluster again.
	rewatchWait = 100 * time.Millisecond
	// busyShare is the share of its workers' time above which a server is given new rooms only as a last resort.
	busyShare = 0.8
)

// presence is the entry by which a server shows that it is alive.
type presence struct {
	Version int      `json:"version"`
	Address string   `json:"address"`
	Kinds   []string `json:"kinds"`
	Workers int      `json:"workers"`
	// Versions holds the versions of each kind's game.
	Versions map[string]exchange.Versions `json:"versions,omitempty"`
	// Busy is the share of the workers' time that ticks took since the last heartbeat.
	Busy     float64 `json:"busy"`
	Draining bool    `json:"draining,omitzero"`
}

// members is a server's view of its cluster. The server's mutex guards its fields.
type members struct {
	server    *Server
	cluster   Cluster
	publisher *cluster.Publisher
	// announced is signalled when the next heartbeat should not wait for its time.
	announced chan struct{}

	// byID holds each process that has been heard of, including this one.
	byID map[string]*member
	// beats counts this server's heartbeats that have come back. It is the clock by which others are judged.
	beats int
	// beatAt is when beats last rose.
	beatAt time.Time
	// heardAt is when this server last heard its own heartbeat. It is zero while the server is not watching.
	heardAt time.Time
	// watchedFrom is what beats was when the current watch began.
	watchedFrom int
}

// member is one process of the cluster.
type member struct {
	presence
	// alive is true from a heartbeat of the process until it has missed deadAfter heartbeats, or has left.
	alive bool
	// heardAtBeat is what [members.beats] was at the process's last heartbeat, or when it was first heard of.
	heardAtBeat int
	// listings holds the process's rooms by ID. They are in the directory only while the process is alive. It is empty
	// for this process, whose rooms write to the directory themselves.
	listings map[string]remoteListing
}

type remoteListing struct {
	directory.Listing
	// heardAtBeat is what [members.beats] was when the listing was last put.
	heardAtBeat int
}

func newMembers(s *Server, c Cluster) members {
	self := &member{alive: true, presence: presence{
		Version: callVersion,
		Address: s.config.Address,
		Kinds:   slices.Sorted(maps.Keys(s.kinds)),
		Workers: s.config.Workers,
	}}
	self.Versions = map[string]exchange.Versions{}
	for name, k := range s.kinds {
		self.Versions[name] = exchange.VersionsOf(packagesOf(k.Game))
	}
	return members{
		server:    s,
		cluster:   c,
		publisher: cluster.NewPublisher(c),
		announced: make(chan struct{}, 1),
		byID:      map[string]*member{s.id: self},
	}
}

// run keeps the server in its cluster until ctx is done, and then takes it out.
func (m *members) run(ctx context.Context) {
	s := m.server
	stopServing := m.cluster.Serve(s.id, s.answerCall)
	var background sync.WaitGroup
	background.Go(func() { m.publisher.Run(ctx) })
	background.Go(func() { m.watch(ctx) })
	m.sendHeartbeats(ctx)
	background.Wait()
	stopServing()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTimeout)
	defer cancel()
	// If these fail, the other servers notice the silence instead.
	_ = m.cluster.Put(ctx, processKey(s.id), nil)
	_ = m.publisher.Flush(ctx)
}

// announce updates this server's presence, and has it sent at once. The caller must hold the mutex.
func (m *members) announce() {
	m.byID[m.server.id].Draining = m.server.stage != serving
	select {
	case m.announced <- struct{}{}:
	default:
	}
}

func (m *members) sendHeartbeats(ctx context.Context) {
	s := m.server
	ticks := time.Tick(heartbeatInterval)
	var busyBefore time.Duration
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.announced:
		case <-ticks:
			busy := s.pool.Busy()
			s.mu.Lock()
			m.byID[s.id].Busy = float64(busy-busyBefore) / float64(heartbeatInterval) / float64(s.config.Workers)
			s.mu.Unlock()
			busyBefore = busy
		}

		s.mu.Lock()
		entry := mustEncode(m.byID[s.id].presence)
		s.mu.Unlock()
		putCtx, cancel := context.WithTimeout(ctx, heartbeatInterval)
		_ = m.cluster.Put(putCtx, processKey(s.id), entry) // A failure shows as a heartbeat that does not come back.
		cancel()
	}
}

// isIsolated reports whether this server has lost touch with its cluster. The caller must hold the mutex.
func (m *members) isIsolated() bool {
	return m.server.config.Cluster != nil && time.Since(m.heardAt) > isolatedAfter
}

// isUpToDate reports whether this server has been in touch long enough to have heard of every living server's rooms.
// The caller must hold the mutex.
func (m *members) isUpToDate() bool {
	return m.server.config.Cluster == nil || !m.isIsolated() && m.beats-m.watchedFrom > deadAfter
}

// isAlive reports whether a process is alive as far as this server knows. The caller must hold the mutex.
func (m *members) isAlive(process string) bool {
	return m.byID[process] != nil && m.byID[process].alive
}

// canReach reports whether a call to a process is likely to be answered. The caller must hold the mutex.
func (m *members) canReach(process string) bool {
	return process == m.server.id || m.isAlive(process) && !m.isIsolated()
}

// anyHas reports whether any living server has a kind of room. The caller must hold the mutex.
func (m *members) anyHas(kind string) bool {
	for _, other := range m.byID {
		if other.alive && slices.Contains(other.Kinds, kind) {
			return true
		}
	}
	return false
}

// mayServe reports whether a process's build of a kind could serve some players. The caller must hold the mutex.
func (m *members) mayServe(process, kind string, players ...applicant) bool {
	isRefused := func(player applicant) bool { return m.conflict(process, kind, player) != "" }
	return m.byID[process] != nil && !slices.ContainsFunc(players, isRefused)
}

// conflict is [exchange.Versions.Conflict] for a known process's build of a kind. The caller must hold the mutex.
func (m *members) conflict(process, kind string, player applicant) protocol.Code {
	return m.byID[process].Versions[kind].Conflict(player.Versions)
}

// newestFor picks the processes whose build of a kind could serve a player, and returns the one that started last.
// It returns "" if there is none. The caller must hold the mutex.
func (m *members) newestFor(processes []string, kind string, player applicant) (newest string) {
	for _, process := range processes {
		if process > newest && m.mayServe(process, kind, player) { // IDs sort by age.
			newest = process
		}
	}
	return newest
}

// hostsFor returns the processes that would take a new room of a kind, the least loaded first. A process's load is the
// seats of its rooms for each of its workers. The caller must hold the mutex.
func (m *members) hostsFor(kind string) (hosts []string) {
	for id, other := range m.byID {
		if m.canReach(id) && !other.Draining && slices.Contains(other.Kinds, kind) {
			hosts = append(hosts, id)
		}
	}
	load := func(id string) float64 { return float64(m.server.directory.SeatsOn(id)) / float64(m.byID[id].Workers) }
	excess := func(id string) float64 { return max(m.byID[id].Busy, busyShare) }
	slices.SortFunc(hosts, func(a, b string) int {
		return cmp.Or(cmp.Compare(excess(a), excess(b)), cmp.Compare(load(a), load(b)), cmp.Compare(a, b))
	})
	return hosts
}

// otherAddresses returns the addresses of a few other servers that are not draining, chosen at random.
func (m *members) otherAddresses() (addresses []string) {
	s := m.server
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, other := range m.byID {
		if id != s.id && other.alive && !other.Draining {
			addresses = append(addresses, other.Address)
		}
	}
	rand.Shuffle(len(addresses), func(i, j int) { addresses[i], addresses[j] = addresses[j], addresses[i] })
	return addresses[:min(len(addresses), exchange.MaxOthers)]
}
