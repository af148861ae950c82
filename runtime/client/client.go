// Package client keeps a world in step with a server's.
//
// A Client does no I/O of its own and reads no clock. Call [Client.Update] from
// the game's loop; it never blocks. A Client belongs to one goroutine.
//
//net:layer adapter
package client

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/bitset"
	"github.com/netgen-go/netgen/runtime/internal/frame"
	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// Config is a client's settings. Every field is optional. Callbacks run on the
// goroutine that calls [Client.Update].
type Config struct {
	// Token is given to the server's Admit, such as a password or a ticket.
	Token string
	// Timeout is how long the server may be silent. The default is 30 seconds.
	Timeout time.Duration
	// Setup runs once, in [New]. It is the place to call Watch.
	Setup func(w *world.World) error
	// Input runs once a tick, to set the commands of the player's entities.
	Input func(w *world.World)
	// Step is the server's Step. With it the client predicts its reconcile channels.
	Step func(w *world.World)
	// OnRestore runs when predicted values have been put back to an earlier tick,
	// before the replay, to bring an outside physics engine into line.
	OnRestore func(w *world.World)
	// Delay is how far in the past other entities are drawn. The default is two
	// snapshots, and more when they arrive unevenly.
	Delay time.Duration
	// OnError receives what went wrong without ending the connection. The default logs it with [slog].
	OnError func(error)
}

// State is how far a connection has got.
type State uint8

// The states. A client goes through them in order, and may then connect again.
const (
	Idle         State = iota // Connect has not been called
	Connecting                // the world has not arrived yet
	Connected                 // the world is whole and being kept in step
	Disconnected              // see [Client.Err]; the world stays as it last was
)

func (s State) String() string {
	return [...]string{"idle", "connecting", "connected", "disconnected"}[min(s, Disconnected)]
}

// Stats is what a client has counted on its current connection.
type Stats struct {
	BytesSent, BytesReceived uint64 // payload, on both paths
	Datagrams, Records       uint64 // that were accepted
	// Late counts datagrams that were duplicates, or too old to use.
	Late uint64
	// Malformed counts datagrams that broke the protocol.
	Malformed uint64
	// Rollbacks counts the snapshots that showed a prediction to be wrong, and Replayed the ticks run again.
	Rollbacks, Replayed uint64
	// Unacknowledged is how many ticks the client has run past the server's last word.
	Unacknowledged int
	// Delay is how far in the past other entities are being drawn.
	Delay time.Duration
	// Refusals counts the RPCs that this client refused or could not send, by code, on any connection.
	Refusals map[protocol.Code]uint64
}

// Client is one player's copy of a match.
type Client struct {
	config Config
	store  *store.World
	state  State
	err    error
	// origin is the time of the first update.
	origin   time.Time
	rootLogs bitset.Set // the logs that the root has had, by method
	*session
}

// session is what lasts for one connection.
type session struct {
	conn    transport.Conn
	inbox   frame.Inbox
	outbox  frame.Outbox
	welcome frame.Welcome // zero until it arrives
	heardAt time.Time
	stats   Stats

	replicas
	acks
	upstream
	predictor
	past   past
	staged staging
}

// New returns a client for a generated protocol, after running the config's Setup.
func New(p *world.Protocol, config Config) (*Client, error) {
	if config.Timeout = cmp.Or(config.Timeout, 30*time.Second); config.Timeout < 0 {
		return nil, errors.New("client config: Timeout is negative")
	}
	if len(config.Token) > protocol.MaxHello/2 {
		return nil, fmt.Errorf("client config: Token has %d bytes; the limit is %d", len(config.Token), protocol.MaxHello/2)
	}
	if config.OnError == nil {
		config.OnError = func(err error) { slog.Warn("netgen client", "error", err) }
	}
	core, err := store.New((*store.Protocol)(p), false, config.OnError)
	if err != nil {
		return nil, err
	}
	c := &Client{config: config, store: core, session: &session{}}
	if config.Setup != nil {
		if err := config.Setup(c.World()); err != nil {
			return nil, fmt.Errorf("setup: %w", err)
		}
	}
	return c, nil
}

// World returns what the client knows of the match.
func (c *Client) World() *world.World { return (*world.World)(&c.store.Ref) }

// State returns how far the connection has got.
func (c *Client) State() State { return c.state }

// Err returns why the client is [Disconnected], or else nil. It carries a
// [protocol.Code], and a [*protocol.Refusal] if the server gave a reason.
func (c *Client) Err() error { return c.err }

// Stats returns the counts so far.
func (c *Client) Stats() Stats {
	stats := c.stats
	stats.Unacknowledged = int(c.clock.tick - min(c.tickAt(c.newest), c.clock.tick))
	stats.Refusals = maps.Clone(c.store.Exchange.Refusals)
	return stats
}

// Connect starts to join a server, and returns at once. It leaves any current
// server, and empties the world.
func (c *Client) Connect(dialer transport.Dialer) {
	c.leave()
	c.connect(dialer, c.config.Token)
}

// Reconnect is [Client.Connect] with another token, and with no goodbye to any current
// server, which so takes the connection for lost and may keep the player's place.
func (c *Client) Reconnect(dialer transport.Dialer, token string) {
	c.fail(protocol.ConnectionLost)
	c.connect(dialer, token)
}

func (c *Client) connect(dialer transport.Dialer, token string) {
	c.session, c.state, c.err = &session{conn: dialer.Dial()}, Connecting, nil
	for e := range c.store.Entities() {
		if e == c.store.Root {
			e.Clear()
		} else {
			e.Destroy()
		}
	}
	c.store.Local, c.store.Peers, c.store.Tick = 0, nil, 0
	c.store.Ghosts, c.store.Frame = nil, store.Frame{}
	c.resetRootLogs()

	hello := frame.Hello{Token: token}
	for _, pkg := range store.Packages(c.store.Protocol) {
		hello.Packages = append(hello.Packages, frame.OfferOf(&pkg.Package))
	}
	hello.Write(c.outbox.Begin())
	c.flush(c.conn)
}

func (c *Client) flush(stream frame.Stream) {
	c.stats.BytesSent += uint64(c.outbox.Flush(stream, math.MaxInt32))
}

func (c *Client) open() bool { return c.state == Connecting || c.state == Connected }

// Update applies what has arrived, runs watchers, and acknowledges it.
func (c *Client) Update(now time.Time) {
	if c.origin.IsZero() {
		c.origin = now
	}
	c.store.Exchange.Advance(max(now.Sub(c.origin), c.store.Exchange.Now))
	c.store.RunPosted()
	// Before anything arrives, so that what gameplay has written is not taken for the server's.
	c.store.SweepWrites()
	if c.store.Notify(); !c.open() {
		return
	}
	// A callback may close the client or connect it anew, which ends this update.
	s, received := c.session, c.stats.BytesReceived
	current := func() bool { return c.session == s && c.open() }
	if c.state == Connected {
		// Now, so that no acknowledgement after a long pause carries the tick from before it.
		c.clock.advance(c.store.Exchange.Now)
	}
	c.receiveStream(current)
	for range transport.DatagramBuffer {
		if !current() {
			return
		}
		datagram := c.conn.ReceiveDatagram()
		if datagram == nil {
			break
		}
		c.receiveDatagram(datagram)
	}
	if !current() {
		return
	}
	if c.state == Connected {
		if c.runTicks(c.store.Exchange.Now, current); !current() {
			return
		}
		if c.store.Notify(); !current() {
			return
		}
		c.sendItems()
	}
	c.store.Tidy()
	c.acknowledge()
	c.flush(c.conn)
	if c.link != nil && c.link.Overflowed {
		c.fail(&protocol.Refusal{Code: protocol.QueueFull, Reason: "the server stopped reading"})
		return
	}
	if c.stats.BytesReceived > received || c.heardAt.IsZero() {
		c.heardAt = now
	} else if now.Sub(c.heardAt) > c.config.Timeout {
		c.fail(&protocol.Refusal{Code: protocol.TimedOut, Reason: fmt.Sprintf("the server was silent for %v", c.config.Timeout)})
	}
}

func (c *Client) receiveStream(current func() bool) {
	// Twice, so that an end that follows the last bytes is seen with them.
	for range 2 {
		data, lost := c.conn.Receive()
		c.stats.BytesReceived += uint64(len(data))
		c.inbox.Feed(data)
		for {
			message, err := c.inbox.Next(protocol.MaxServerMessage)
			if message != nil {
				err = c.receiveMessage(message)
			} else if err == nil && lost != nil {
				err = fmt.Errorf("%w: %w", protocol.ConnectionLost, lost)
			}
			if err != nil {
				c.fail(err)
			}
			if !current() {
				return
			}
			if message == nil {
				break
			}
		}
	}
}

func (c *Client) fail(reason error) { c.end(reason, nil) }

func (c *Client) end(reason error, last []byte) {
	if !c.open() {
		return
	}
	c.state, c.err = Disconnected, reason
	if c.conn.Hangup(last); c.link != nil {
		c.link.Close(reason)
	}
}

func (c *Client) leave() {
	var last lastWords
	if c.state == Connected {
		c.leaving = true
		c.queueWrites()
		c.sendItems()
		c.sendReliable(&last)
	}
	c.end(protocol.Left, frame.AppendGoodbye(last, &protocol.Refusal{Code: protocol.Left}))
}

// Close leaves the server, and waits briefly for what was sent before to arrive.
// It cancels the work of [world.World.Go], and waits for it.
func (c *Client) Close() error {
	c.leave()
	if c.store.StopWork(); c.conn == nil {
		return nil
	}
	return c.conn.Close()
}

// notify runs the watchers of the changes from one snapshot, and then its RPCs.
func (c *Client) notify(at store.Snapshot, items []byte) (err error) {
	s := c.session
	c.store.Tick = c.tickAt(at)
	if c.store.Notify(); c.session == s && c.link != nil {
		err = c.receiveItems(items)
	}
	if c.session == s {
		c.store.Tick = c.tickAt(c.newest)
	}
	return err
}
