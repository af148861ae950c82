package harness

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/memory"
	"github.com/netgen-go/netgen/runtime/world"
)

// ClockPair is a server and a client that are connected in memory and have a clock each.
// A test can make either clock jump, which the single clock of a [Match] does not allow.
type ClockPair struct {
	Server *server.Server
	Client *client.Client
	// ServerTime is the time that was last passed to the server's Update. A test may change it.
	ServerTime time.Time
	// ClientTime is the time that was last passed to the client's Update. A test may change it.
	ClientTime time.Time
	// CommandsRun counts the ticks on which the server ran the player's command.
	CommandsRun int
	// ServerStalled keeps [ClockPair.Play] from updating the server. The server's clock still advances.
	ServerStalled bool
}

// NewClockPair returns a pair that has played for two seconds. The client sends a command on every tick.
func NewClockPair(t *testing.T) *ClockPair {
	p := &ClockPair{ServerTime: time.Unix(1e9, 0), ClientTime: time.Unix(2e9, 0)}

	var err error
	p.Server, err = server.New(Protocol, server.Config{
		OnError: func(err error) { t.Error(err) },
		OnJoin: func(w *world.World, peer world.Peer) error {
			_, err := w.Spawn(peer, PadCommand.Attach())
			return err
		},
		Step: func(w *world.World) {
			for _, pad := range PadCommand.Each(w) {
				p.CommandsRun += int(pad.X)
			}
		},
	})
	ExpectError(t, "the server", err, nil)

	p.Client, err = client.New(Protocol, client.Config{
		Timeout: 1000 * time.Hour,
		OnError: func(error) {},
		Input: func(w *world.World) {
			for e := range PadCommand.Each(w) {
				ExpectError(t, "the command", PadCommand.Set(e, Pad{X: 1}), nil)
			}
		},
	})
	ExpectError(t, "the client", err, nil)

	listener := &memory.Listener{}
	p.Server.Listen(listener)
	p.Client.Connect(listener)
	p.Play(2 * time.Second)
	return p
}

// Play advances both clocks by d, and updates the server and the client every 10 ms on the way.
func (p *ClockPair) Play(d time.Duration) {
	const frameTime = 10 * time.Millisecond
	for range d / frameTime {
		p.ServerTime = p.ServerTime.Add(frameTime)
		p.ClientTime = p.ClientTime.Add(frameTime)
		if !p.ServerStalled {
			p.Server.Update(p.ServerTime)
		}
		p.Client.Update(p.ClientTime)
	}
}
