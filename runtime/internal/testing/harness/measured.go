package harness

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/memory"
)

// MeasuredPair is a server and a client whose connection reports whatever traffic a test sets.
type MeasuredPair struct {
	Server *server.Server
	Client *client.Client
	// OnServer is what the server's end of the connection reports.
	OnServer transport.Traffic
	// OnClient is what the client's end reports.
	OnClient transport.Traffic
	// Now is the time of the last update.
	Now time.Time
}

// NewMeasuredPair returns a connected pair. By the server's count, 5000 bytes have gone down the path "srtp", 3000 have
// come up, and 2 packets were rejected. The client agrees, but has rejected 1 packet.
func NewMeasuredPair(t *testing.T) *MeasuredPair {
	p := &MeasuredPair{
		OnServer: transport.Traffic{Path: "srtp", BytesSent: 5000, BytesReceived: 3000, Rejected: 2},
		OnClient: transport.Traffic{Path: "srtp", BytesSent: 3000, BytesReceived: 5000, Rejected: 1},
		Now:      time.Unix(1e9, 0),
	}
	var err error
	p.Server, err = server.New(testgame.Protocol, server.Config{})
	ExpectError(t, "the server", err, nil)
	p.Client, err = client.New(testgame.Protocol, client.Config{})
	ExpectError(t, "the client", err, nil)

	network := measuredNetwork{Listener: &memory.Listener{}, pair: p}
	p.Server.Listen(network)
	p.Client.Connect(network)
	p.Play(time.Second)
	return p
}

// Play updates the server and the client every 10 ms, for a time.
func (p *MeasuredPair) Play(d time.Duration) {
	const frameTime = 10 * time.Millisecond
	for range d / frameTime {
		p.Now = p.Now.Add(frameTime)
		p.Server.Update(p.Now)
		p.Client.Update(p.Now)
	}
}

// measuredNetwork is the listener and the dialer of a [MeasuredPair].
type measuredNetwork struct {
	*memory.Listener
	pair *MeasuredPair
}

func (n measuredNetwork) Dial() transport.Conn {
	return measuredConn{Conn: n.Listener.Dial(), traffic: &n.pair.OnClient}
}

func (n measuredNetwork) Accept() transport.Conn {
	conn := n.Listener.Accept()
	if conn == nil {
		return nil
	}
	return measuredConn{Conn: conn, traffic: &n.pair.OnServer}
}

type measuredConn struct {
	transport.Conn
	traffic *transport.Traffic
}

func (c measuredConn) Traffic() transport.Traffic { return *c.traffic }
