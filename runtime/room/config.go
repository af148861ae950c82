package room

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"runtime"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/room/internal/cluster"
	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger"
)

// Cluster lets several servers share their rooms and their queue. Package room/nats implements it.
type Cluster = cluster.Cluster

// MemoryCluster is a [Cluster] for the servers of one process, with which a test can move a room. The zero value is
// ready to use.
type MemoryCluster = cluster.Memory

// Config is a server's settings. Only Kinds is required.
type Config struct {
	// Kinds lists the kinds of room that the server runs.
	Kinds []Kind
	// Auth decides who may ask for a room or a list. It runs on a goroutine of its own for each request, so it may wait
	// for a database, and must be safe for concurrent use. The default admits anyone.
	//
	// The name that Auth returns is the player's identity, and their Data is stored under it. Without an Auth, a
	// player's data is stored under a hash of their credential.
	Auth session.Auth
	// Data is a [*Data], if the game keeps data about each player.
	Data PlayerData
	// Store keeps the players' data. The default is the Cluster if there is one, and otherwise the bbolt file
	// "players.db" in the working directory.
	Store ledger.Mutable

	// Cluster connects this server to the others. The default is a server that stands alone.
	Cluster Cluster
	// Address is where players reach this very process: a QUIC join address, a WebSocket URL, or both with a comma
	// between them. A Cluster needs it, in order to send players here.
	Address string

	// Workers is how many rooms tick at once. The default is the number of cores.
	Workers int
	Limits  Limits
	// Logger is told of rooms that fail or overrun, of moves, and of failed saves. The default is [slog.Default].
	Logger *slog.Logger
}

// Limits bounds what players and rooms may use. Each field has a default, and applies to one process.
type Limits struct {
	// Rooms is the most rooms at once. The default is 20,000.
	Rooms int
	// Waiting is the most players who wait for an answer at once, in the queue or otherwise. The default is 20,000.
	Waiting int
	// Requests limits the requests for a room or a list from one address. The default is 200, and then 20 a second.
	Requests Rate
	// Creations limits the rooms that one address creates, by [Create] or by [QuickPlay]. Each wait in the [Queue]
	// counts too. The default is 30, and then one every 2 seconds.
	Creations Rate
	// Guesses limits the wrong codes from one address, and separately its wrong credentials. The default is 5, and then
	// one every 12 seconds.
	Guesses Rate
	// Exempt lists the networks to which no limit by address applies, such as that of a load test's bots.
	Exempt []netip.Prefix
	// Overrun is how long one tick of a room may take before the room is reported and its worker is replaced. The
	// default is 50 milliseconds.
	Overrun time.Duration
	// Hang is how long a room may take to start, to run one tick or to close, before it is ended with [Failed]. The
	// default is 10 seconds.
	Hang time.Duration
}

// Rate limits how often one address may do something.
type Rate struct {
	// Burst is how many times it may happen in a row. A negative number sets no limit.
	Burst int
	// Every is how long it takes to earn one more time.
	Every time.Duration
}

// complete fills in the defaults, and checks the result.
func (c *Config) complete() error {
	c.Workers = cmp.Or(c.Workers, runtime.GOMAXPROCS(0))
	c.Logger = cmp.Or(c.Logger, slog.Default())
	switch {
	case len(c.Kinds) == 0:
		return errors.New("there are no Kinds")
	case c.Workers < 0:
		return fmt.Errorf("there are %d Workers; there must be at least 1", c.Workers)
	case c.Cluster != nil && c.Address == "":
		return errors.New("a server in a Cluster needs an Address, so that the other servers can send players to it")
	case len(c.Address) > exchange.MaxAddress:
		return fmt.Errorf("the Address has %d bytes; the limit is %d", len(c.Address), exchange.MaxAddress)
	case c.Store != nil && c.Data == nil:
		return errors.New("there is a Store, but no Data to keep in it")
	default:
		return c.Limits.complete()
	}
}

func (l *Limits) complete() error {
	l.Rooms = cmp.Or(l.Rooms, 20_000)
	l.Waiting = cmp.Or(l.Waiting, 20_000)
	l.Requests = l.Requests.or(200, 50*time.Millisecond)
	l.Creations = l.Creations.or(30, 2*time.Second)
	l.Guesses = l.Guesses.or(limits.JoinFailures, limits.JoinFailureInterval)
	l.Overrun = cmp.Or(l.Overrun, 50*time.Millisecond)
	l.Hang = cmp.Or(l.Hang, 10*time.Second)
	switch {
	case l.Rooms < 0 || l.Waiting < 0:
		return errors.New("the Limits on Rooms and Waiting cannot be negative")
	case min(l.Requests.Every, l.Creations.Every, l.Guesses.Every) < 0:
		return errors.New("the Every of a Rate cannot be negative")
	case l.Overrun < time.Millisecond || l.Hang <= l.Overrun:
		const format = "the Limits have an Overrun of %v and a Hang of %v; " +
			"Overrun must be at least 1ms, and Hang must be longer"
		return fmt.Errorf(format, l.Overrun, l.Hang)
	default:
		return nil
	}
}

// or returns the rate with defaults in place of its zero fields.
func (r Rate) or(burst int, every time.Duration) Rate {
	return Rate{Burst: cmp.Or(r.Burst, burst), Every: cmp.Or(r.Every, every)}
}
