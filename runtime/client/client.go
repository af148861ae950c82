// Package client connects to a server, and keeps a local copy of the server's world up to date.
//
// A Client does no I/O of its own, and reads no clock. Call [Client.Update] from the game's loop; it never blocks.
// A Client belongs to one goroutine.
//
//net:layer adapter
package client

import (
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/clientconn"
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/steady"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// State is how far a connection has got.
type State uint8

// The states. A client goes through them in order, and may then connect again.
const (
	Idle         State = iota // Connect has not been called
	Connecting                // the world has not arrived yet
	Connected                 // the whole world has arrived, and is being kept up to date
	Disconnected              // see [Client.Err]; the world stays as it last was
)

func (s State) String() string {
	return [...]string{"idle", "connecting", "connected", "disconnected"}[min(s, Disconnected)]
}

// Client is one player's copy of a match.
type Client struct {
	world *core.World
	// token is [Config.Token], which [Client.Connect] sends to the server.
	token string
	// session holds the connections and state that began with the latest call of Connect. Each call makes a new
	// session.
	session *clientconn.Session

	// steady adjusts the times that Update is given so that they never decrease.
	steady steady.Clock
	// startedAt is the time of the first update.
	startedAt time.Time
	// updating says that Update is running, so that a callback cannot start another update.
	updating bool
}

// New returns a client for a generated protocol, after running the config's Setup.
func New(p *world.Protocol, config Config) (*Client, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	w, err := core.NewWorld((*core.Protocol)(p), false, config.OnError)
	if err != nil {
		return nil, err
	}
	c := &Client{world: w, token: config.Token}
	c.session = clientconn.NewSession(w, config.forSession(c.World()))
	w.Status = statusSource{c}

	if config.Setup != nil {
		if err := fault.Safely(func() error { return config.Setup(c.World()) }); err != nil {
			w.Jobs.Close()
			return nil, fmt.Errorf("setup: %w", err)
		}
	}
	return c, nil
}

// World returns what the client knows of the match.
func (c *Client) World() *world.World { return (*world.World)(&c.world.Handle) }

// State returns how far the connection has got.
func (c *Client) State() State { return State(c.session.State) }

// Err returns why the client is [Disconnected], or nil if it is not. The error carries a [protocol.Code].
// If the server gave a reason, it also carries a [*protocol.Refusal].
func (c *Client) Err() error { return c.session.Err }

// Connect starts to join a server, and returns at once. It first leaves any current server, and empties the world.
func (c *Client) Connect(dialer transport.Dialer) {
	c.session.Leave()
	c.connect(dialer, c.token)
}

// Reconnect is like [Client.Connect], but uses another token and says no goodbye to the current server. That server
// treats the connection as lost, and so may keep the player's place.
func (c *Client) Reconnect(dialer transport.Dialer, token string) {
	c.session.End(protocol.ConnectionLost)
	c.connect(dialer, token)
}

func (c *Client) connect(dialer transport.Dialer, token string) {
	c.endSessionBegunByCallback()
	c.session = c.session.Successor()
	c.session.Connect(dialer, token)
}

// endSessionBegunByCallback ends any session that a callback began while the previous session was ending. Call it after
// ending a session. Ending a session fails its requests, and the callback of a failed request may connect again, which
// leaves the client with a new session that is open.
func (c *Client) endSessionBegunByCallback() { c.session.End(protocol.Left) }

// Update applies what has arrived, runs the watchers and any ticks that are due, and sends what is waiting. If now is
// earlier than in the previous call, as when a clock has been set back, Update acts as if no time had passed.
func (c *Client) Update(now time.Time) {
	w := c.world
	if c.updating {
		w.Faults.Report(errors.New("update: it was called from one of the client's own callbacks"))
		return
	}
	c.updating = true
	defer func() { c.updating = false }()

	now = c.steady.Read(now)
	if c.startedAt.IsZero() {
		c.startedAt = now
	}
	w.SetUptime(now.Sub(c.startedAt))
	// Collect the game's own writes to channels before receiving anything, so that they are not mistaken for values
	// from the server.
	if !c.session.ShowsOldWorld() {
		c.session.Replica.Writes.Sweep()
	}
	w.Entities.Notify()
	if c.session.IsOpen() {
		c.session.Update(now)
	}
	w.Faults.Flush()
}

// Close leaves the server, and waits briefly for the data that the client has already sent to reach the server. It also
// ends the jobs that [world.Go] started.
func (c *Client) Close() (err error) {
	c.session.Leave()
	c.endSessionBegunByCallback()
	c.world.Jobs.Close()
	c.world.Jobs.Reopen()
	for _, conn := range c.session.Conns {
		err = errors.Join(err, conn.Transport.Close())
	}
	return err
}
