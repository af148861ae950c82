package server

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/runtime/world"
)

// ErrOverTarget marks the report of traffic that is over one of its [Targets].
var ErrOverTarget = errors.New("over target")

// Traffic is what a server sent in one second, and where the bits went.
type Traffic struct {
	// Bytes is the payload to all clients.
	Bytes uint64
	// Snapshots is the most snapshots that any one client was sent.
	Snapshots uint64
	// ReliableEvents is the most reliable RPCs, replies and entries of logs that any one client was sent.
	ReliableEvents uint64
	// Entities holds, for each entity, the most bits that any one client was sent for that entity's channels.
	Entities map[world.ID]uint64
	// Channels holds the bits to all clients for each channel, by name.
	Channels map[string]uint64
	// RPCs holds the bits to all clients for each RPC, by name.
	// The part of Bytes that is in neither Channels nor RPCs is headers and addresses.
	RPCs map[string]uint64
	// Fields divides the bits of Channels and RPCs by the path of the field, such as "Avatar.Vitals.Health".
	// A list, a map or a string counts as one field.
	Fields map[string]uint64
	// Received holds the bits from all clients, by the name of the RPC, command or channel.
	Received map[string]uint64
}

// Targets is the most that a game means to send in a second. Unlike [Config.Budget], a target is checked and is not
// enforced. A target of zero is not checked.
type Targets struct {
	// EntityBytes is the target for each element of [Traffic.Entities], in bytes.
	EntityBytes uint64
	// GameBytes is the target for [Traffic.Bytes].
	GameBytes uint64
	// Snapshots is the target for [Traffic.Snapshots].
	Snapshots uint64
	// ReliableEvents is the target for [Traffic.ReliableEvents].
	ReliableEvents uint64
}

// Check returns an error that names each target which was overrun, and what took the most bytes.
func (t Traffic) Check(targets Targets) error {
	var overruns []error
	check := func(got, target uint64, describe func() string) {
		if target != 0 && got > target {
			overruns = append(overruns, fmt.Errorf("%w: %d %s, against %d", ErrOverTarget, got, describe(), target))
		}
	}
	if ids := heaviest(t.Entities); len(ids) > 0 {
		check(bytesOf(t.Entities[ids[0]]), targets.EntityBytes, func() string {
			return fmt.Sprintf("bytes a second for entity %d", ids[0])
		})
	}
	check(t.Bytes, targets.GameBytes, func() string {
		return "bytes a second for the game" + describeHeaviest(t.Fields)
	})
	check(t.Snapshots, targets.Snapshots, func() string {
		return "snapshots a second"
	})
	check(t.ReliableEvents, targets.ReliableEvents, func() string {
		return "reliable events a second" + describeHeaviest(t.RPCs)
	})
	return errors.Join(overruns...)
}

func bytesOf(bitCount uint64) uint64 { return (bitCount + 7) / 8 }

// heaviest returns the three keys that have the most bits, starting with the heaviest.
func heaviest[K cmp.Ordered](bitCounts map[K]uint64) []K {
	keys := slices.SortedFunc(maps.Keys(bitCounts), func(a, b K) int {
		return cmp.Or(cmp.Compare(bitCounts[b], bitCounts[a]), cmp.Compare(a, b))
	})
	return keys[:min(len(keys), 3)]
}

func describeHeaviest(bitCounts map[string]uint64) string {
	var parts []string
	for _, name := range heaviest(bitCounts) {
		parts = append(parts, fmt.Sprintf("%s %d B", name, bytesOf(bitCounts[name])))
	}
	if parts == nil {
		return ""
	}
	return " (most in " + strings.Join(parts, ", ") + ")"
}
