package client

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/clientconn"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/replica"
	"github.com/netgen-go/netgen/runtime/world"
)

// Config is a client's settings. Every field is optional.
//
// The callbacks run on the goroutine that calls [Client.Update]. A panic in one goes to OnError as a [world.ErrPanic],
// and the client carries on.
type Config struct {
	// Token is given to the server's Admit. It may be a password or a ticket, for example.
	Token string
	// Timeout is how long the server may be silent. The default is 30 seconds.
	Timeout time.Duration
	// Setup runs once, in [New]. It is the place to call Watch and Handle.
	Setup func(w *world.World) error
	// Input runs once in each tick, to set the commands of the player's entities. After a frame that was much longer
	// than usual it runs only for the newest ticks, because the server has already run the others.
	Input func(w *world.World)
	// Step is the same function as the server's Step. The client uses it to predict the channels that are declared with
	// prediction=reconcile.
	Step func(w *world.World)
	// OnRestore runs after a wrong prediction, when the predicted values have been reset to an earlier tick and before
	// the later ticks are simulated again. Use it to bring an outside physics engine into line with those values.
	OnRestore func(w *world.World)
	// Delay is how far in the past other entities are drawn. The default is two snapshots, and more when snapshots
	// arrive unevenly.
	Delay time.Duration
	// InputDelay is how many ticks pass before the player's own commands take effect on this machine, from 0 to 30. The
	// client then predicts that many ticks less far ahead, so its corrections are smaller, but the controls feel
	// slower.
	InputDelay int
	// SendRate is the most packets a second that the client sends. Zero means one a tick.
	//
	// With a rate, one packet carries the commands of several ticks. Commands, writes and calls then reach the server
	// up to about 1/SendRate seconds later. A packet holds at most 8 ticks of commands, so a client with commands
	// sends at least every 8 ticks, whatever the rate. See docs/commands.md for the other exceptions.
	SendRate int
	// OnError is told of whatever went wrong without ending the connection. The default logs it with [slog].
	OnError func(error)
}

const (
	defaultTimeout = 30 * time.Second
	// maxTokenBytes is the longest Token. It is half of the limit on the client's first message, which must also hold
	// the list of protocol packages.
	maxTokenBytes = limits.MaxHello / 2
)

// complete fills in the defaults, and checks the result.
func (c *Config) complete() error {
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	if c.OnError == nil {
		c.OnError = func(err error) { slog.Warn("netgen client", "error", err) }
	}
	c.OnError = fault.SafeOnError(c.OnError)

	if c.Timeout < 0 {
		return errors.New("client config: Timeout is negative")
	}
	if c.SendRate < 0 {
		return errors.New("client config: SendRate is negative")
	}
	if c.InputDelay < 0 || c.InputDelay > limits.MaxInputDelay {
		return fmt.Errorf("client config: InputDelay is %d; it must be from 0 to %d ticks",
			c.InputDelay, limits.MaxInputDelay)
	}
	if size := len(c.Token); size > maxTokenBytes {
		return fmt.Errorf("client config: Token has %d bytes; the limit is %d", size, maxTokenBytes)
	}
	return nil
}

// forSession returns the config with its callbacks bound to a world.
func (c *Config) forSession(w *world.World) clientconn.Config {
	bind := func(callback func(*world.World)) func() {
		if callback == nil {
			return nil
		}
		return func() { callback(w) }
	}
	return clientconn.Config{
		Timeout:    c.Timeout,
		Delay:      c.Delay,
		SendRate:   c.SendRate,
		InputDelay: world.Tick(c.InputDelay),
		Input:      bind(c.Input),
		Step:       bind(c.Step),
		OnRestore:  bind(c.OnRestore),
		RootLogs:   &replica.RootLogs{},
	}
}
