package server

import (
	"cmp"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

// Config is a game's rules and a server's limits. Every field is optional.
//
// The callbacks run on the goroutine that updates the server. A panic in one never ends the match. It counts as a
// failure of that callback, and goes to OnError as a [world.ErrPanic].
type Config struct {
	// TickRate is how many times Step runs each second. The default is 60.
	TickRate int
	// SnapshotRate is how many times clients are sent the changes each second. It must divide TickRate.
	// The default is 20, or as near to that as whole ticks allow.
	SnapshotRate int
	// Budget is the most payload bytes that each client is sent in a second. The default is 100,000.
	// A congested connection gets fewer.
	Budget int
	// Targets are checked each second with a [Server.Meter], if any is set. OnError is told of an overrun.
	Targets Targets
	// MaxPeers is the most players at once. The default is 256.
	MaxPeers int
	// Timeout is how long a client may acknowledge nothing, or leave the stream unread, before it is dropped.
	// The default is 30 seconds, which outlasts a short stay in a browser's background tab.
	Timeout time.Duration
	// MaxRewind is the furthest back that [world.World.Rewind] goes. A rewind also never goes back more than
	// 31 snapshots. The default is 0.4 seconds, and a negative value turns rewinding off.
	// A rewind that is cut short is counted in [Stats], and OnError is told with [ErrShortenedRewind].
	MaxRewind time.Duration
	// Interest limits each player to what is near them. The default is no limit.
	Interest Interest
	// Workers is the most cores that encode a snapshot. The default is all of them.
	// The bytes that are sent are the same with any number.
	Workers int
	// Oldest holds, by package name, the oldest version that a client may have.
	// The default is any minor version of the server's major version.
	Oldest map[string]protocol.Version
	// StartTick is the tick before the first one.
	StartTick world.Tick
	// Restore is what [Server.Save] returned. After Setup has run, the saved world replaces the new world and its tick,
	// and each retained log is passed to its Follow callbacks. All the saved players are then in the game, and none is
	// connected.
	//
	// A save from an earlier minor version opens with the newer fields at zero.
	// The root keeps any newer channel that Setup gave it.
	Restore []byte
	// Door is for a layer that manages sessions.
	Door Door

	// Setup runs once, in [New].
	Setup func(w *world.World) error
	// Input sets the commands of the local player, as a client's Input does. If there is such a player, it runs before
	// each Step.
	Input func(w *world.World)
	// Step advances the game by one tick.
	Step func(w *world.World)
	// Admit returns a client's name, for [world.World.NameOf], or an error that turns the client away. The client is
	// told the error's text only if it is a [*protocol.Refusal].
	// Admit runs on the tick. So check a signed token here, but ask a database only after the player has joined.
	Admit func(Applicant) (name string, err error)
	// OnJoin runs when a player has joined. An error disconnects the player as Admit's does, and OnLeave then runs.
	OnJoin func(w *world.World, peer world.Peer) error
	// OnLeave runs when a player has gone, before their entities are despawned. The reason carries a [protocol.Code].
	// That code is SERVER_CLOSED for each player who is still there when the server closes.
	OnLeave func(w *world.World, peer world.Peer, reason error)
	// Relevance says whether a player is told of an entity. It is asked at each snapshot, about every entity that
	// Interest allows. Players are always told of the root, and of the entities that they own.
	Relevance func(viewer world.Peer, e world.Entity) bool
	// AllowTransfer decides a player's [world.Entity.RequestOwnership]. Without it, every request is denied.
	AllowTransfer func(to world.Peer, e world.Entity) error
	// OnError is told of whatever went wrong without ending the match. The default logs it with [slog].
	OnError func(error)
}

const (
	defaultTickRate     = 60
	defaultSnapshotRate = 20
	defaultBudget       = 100_000
	defaultTimeout      = 30 * time.Second
	defaultMaxRewind    = 400 * time.Millisecond

	// minBudget lets the largest entity be sent to a client well within any sensible timeout.
	minBudget  = 500
	maxWorkers = 1024
	// maxStartTick is low enough that the tick cannot overflow, however long the match runs.
	maxStartTick world.Tick = 1 << 50
)

// complete fills in the defaults, and checks the result.
func (c *Config) complete() error {
	c.TickRate = cmp.Or(c.TickRate, defaultTickRate)
	c.Budget = cmp.Or(c.Budget, defaultBudget)
	c.MaxPeers = cmp.Or(c.MaxPeers, limits.DefaultPeers)
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	c.MaxRewind = cmp.Or(c.MaxRewind, defaultMaxRewind)
	c.Workers = cmp.Or(c.Workers, min(runtime.GOMAXPROCS(0), maxWorkers))
	if c.OnError == nil {
		c.OnError = func(err error) { slog.Warn("netgen server", "error", err) }
	}
	c.OnError = fault.SafeOnError(c.OnError)

	switch {
	case c.TickRate < 1 || c.TickRate > protocol.MaxTickRate:
		return fmt.Errorf("TickRate is %d; it must be from 1 to %d", c.TickRate, protocol.MaxTickRate)
	case c.SnapshotRate < 0 || c.SnapshotRate > 0 && c.TickRate%c.SnapshotRate != 0:
		return fmt.Errorf("SnapshotRate is %d; it must divide TickRate, which is %d", c.SnapshotRate, c.TickRate)
	case c.Budget < minBudget:
		return fmt.Errorf("a Budget of %d must be at least %d bytes a second", c.Budget, minBudget)
	case c.MaxPeers < 0 || c.MaxPeers > protocol.MaxPeers:
		return fmt.Errorf("MaxPeers is %d; it must be from 1 to %d", c.MaxPeers, protocol.MaxPeers)
	case c.Workers < 0 || c.Workers > maxWorkers:
		return fmt.Errorf("there are %d Workers; there must be from 1 to %d", c.Workers, maxWorkers)
	case c.StartTick > maxStartTick:
		return fmt.Errorf("StartTick is %d; it must be at most %d", c.StartTick, maxStartTick)
	}
	twoSnapshots := 2 * time.Duration(c.snapshotTicks()) * time.Second / time.Duration(c.TickRate)
	if c.Timeout < twoSnapshots {
		return fmt.Errorf("a Timeout of %v must be at least two snapshots, which is %v", c.Timeout, twoSnapshots)
	}
	return c.Interest.complete()
}

// snapshotTicks returns the number of ticks from one snapshot to the next.
func (c *Config) snapshotTicks() int {
	if c.SnapshotRate > 0 {
		return c.TickRate / c.SnapshotRate
	}
	return max((c.TickRate+defaultSnapshotRate/2)/defaultSnapshotRate, 1)
}

// checkOldest returns an error unless each element of Oldest is a version of one of the packages.
func (c *Config) checkOldest(packages []protocol.Package) error {
	for name, oldest := range c.Oldest {
		hasVersion := func(pkg protocol.Package) bool {
			hasMinor := oldest.Minor >= 0 && oldest.Minor <= pkg.Version().Minor
			return pkg.Name == name && pkg.Major == oldest.Major && hasMinor
		}
		if !slices.ContainsFunc(packages, hasVersion) {
			return fmt.Errorf(
				"server config: Oldest has %v for %q, which is not a version of one of the protocol's packages",
				oldest, name)
		}
	}
	return nil
}
