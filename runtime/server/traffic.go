package server

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/netgen-go/netgen/runtime/world"
)

// ErrOverTarget marks the report of traffic that is over one of its [Targets].
var ErrOverTarget = errors.New("over target")

// Traffic is what a server sent in one second, and where the bits went.
type Traffic struct {
	// Bytes is the payload to all clients.
	Bytes uint64
	// Snapshots and ReliableEvents are the most that one client was sent. An event is an RPC, a reply or an entry of a log.
	Snapshots, ReliableEvents uint64
	// Entities has the most bits that one client was sent for the channels of each.
	Entities map[world.ID]uint64
	// Channels and RPCs have the bits to all clients, by name. What is left of Bytes is headers and addresses.
	Channels, RPCs map[string]uint64
	// Fields divides those by path, such as "Avatar.Vitals.Health". A list, a map or a string is one field.
	Fields map[string]uint64
	// Received has the bits from all clients, by the name of the RPC, command or channel.
	Received map[string]uint64
}

// Targets is the most that a game means to send in a second. Unlike a [Config]'s Budget they are
// checked and not enforced. Each matches a field of [Traffic], and is not checked if it is zero.
type Targets struct {
	EntityBytes, GameBytes    uint64
	Snapshots, ReliableEvents uint64
}

// Check returns an error that names each target that was overrun, and what took the most.
func (t Traffic) Check(targets Targets) error {
	var overruns []error
	check := func(got, target uint64, what func() string) {
		if target != 0 && got > target {
			overruns = append(overruns, fmt.Errorf("%w: %d %s, against %d", ErrOverTarget, got, what(), target))
		}
	}
	if ids := heaviest(t.Entities); len(ids) > 0 {
		check(bytesOf(t.Entities[ids[0]]), targets.EntityBytes, func() string { return fmt.Sprintf("bytes a second for entity %d", ids[0]) })
	}
	check(t.Bytes, targets.GameBytes, func() string { return "bytes a second for the game" + mostly(t.Fields) })
	check(t.Snapshots, targets.Snapshots, func() string { return "snapshots a second" })
	check(t.ReliableEvents, targets.ReliableEvents, func() string { return "reliable events a second" + mostly(t.RPCs) })
	return errors.Join(overruns...)
}

func bytesOf(bits uint64) uint64 { return (bits + 7) / 8 }

// heaviest returns the three keys with the most bits, the most first.
func heaviest[K cmp.Ordered](bits map[K]uint64) []K {
	keys := slices.SortedFunc(maps.Keys(bits), func(a, b K) int { return cmp.Or(cmp.Compare(bits[b], bits[a]), cmp.Compare(a, b)) })
	return keys[:min(len(keys), 3)]
}

func mostly(bits map[string]uint64) string {
	var parts []string
	for _, name := range heaviest(bits) {
		parts = append(parts, fmt.Sprintf("%s %d B", name, bytesOf(bits[name])))
	}
	if parts == nil {
		return ""
	}
	return " (most in " + strings.Join(parts, ", ") + ")"
}

// Meter calls each with every second's traffic, until stop is called. While any meter
// is on, the server encodes on one core and at several times the cost. Otherwise it counts nothing.
func (s *Server) Meter(each func(Traffic)) (stop func()) {
	if s.meter == nil {
		s.meter = newMeter(s)
		s.store.Exchange.OnReply = s.meter.reply
	}
	m, watcher := s.meter, &each
	m.watchers = append(slices.Clip(m.watchers), watcher)
	return func() {
		m.watchers = slices.DeleteFunc(slices.Clone(m.watchers), func(other *func(Traffic)) bool { return other == watcher })
		if len(m.watchers) == 0 && s.meter == m {
			s.meter, s.store.Exchange.OnReply = nil, nil
		}
	}
}

// targetSilence keeps a lasting overrun from filling the log.
const targetSilence = 10 * time.Second

func (s *Server) checkTargets() {
	var silentUntil time.Duration
	s.Meter(func(t Traffic) {
		if err, now := t.Check(s.config.Targets), s.store.Exchange.Now; err != nil && now >= silentUntil {
			silentUntil = now + targetSilence
			s.config.OnError(err)
		}
	})
}
