// Package multiconn lets one client be connected to several zone servers, and shows what they all send as one world.
//
// It follows each entity from one server to the next, and sends each call to the server that has the call's subject.
// The subject is the entity that the call is about, or else the root. A receipt is a server's confirmation that it has
// run a call.
//
// The package does not decide which servers to connect to. A [Router] from package zone does that, through a [Set].
package multiconn

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/clientconn"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/replica"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/transport"
)

// Router opens and closes a client's connections. It is called in each update, and an error disconnects the client.
type Router func(now time.Time) error

// NewRouter returns the router for a client that joins with a token. The client drops a server that is silent for
// as long as timeout.
type NewRouter func(set *Set, token string, timeout time.Duration) Router

// NewDialer returns a dialer that makes a client connect to several servers. Code other than a client may call the
// dialer's Dial method directly, and then gets a single connection from plain.
func NewDialer(plain transport.Dialer, newRouter NewRouter) transport.Dialer {
	return &clientconn.ZoneDialer{
		Dialer: plain,
		NewTopology: func(s *clientconn.Session, token string) clientconn.Topology {
			t := &topology{
				session:   s,
				calls:     newCallRouter(s),
				handOffs:  newHandOffWaits(s),
				openings:  newOpeningDates(),
				newcomers: newcomers{world: s.World},
			}
			t.set = &Set{topology: t, conns: map[*clientconn.Conn]*Conn{}}
			t.router = newRouter(t.set, token, s.Config.Timeout)
			return t
		},
	}
}

// topology implements [clientconn.Topology] for a world of zones.
type topology struct {
	session *clientconn.Session
	router  Router
	set     *Set

	calls     callRouter
	handOffs  handOffWaits
	openings  openingDates
	newcomers newcomers

	// home is the last connection that sent the root.
	home *clientconn.Conn
	// homeChanged says that the root now comes from another server, and that the game has yet to be told to reset what
	// it built from the previous root's logs.
	homeChanged bool
}

func (t *topology) OtherSources(c *clientconn.Conn) replica.OtherSources {
	return otherSources{topology: t, conn: c}
}

func (t *topology) GameLink(*clientconn.Conn) *rpc.Link { return t.calls.gameLink }

func (t *topology) BeforeReceive() { t.newcomers.beginCorrections(t.session.Now) }

func (t *topology) ChangesApplied() {
	if t.homeChanged {
		t.homeChanged = false
		t.session.Config.RootLogs.Reset(t.session.World.RPC)
	}
}

func (t *topology) Intercept(c *clientconn.Conn, f message.Frame) (taken bool, err error) {
	switch f.Kind {
	case message.ControlToClient:
		t.set.receiveControl(c, f.Payload)
	case message.HandOffAnswer:
		t.handOffs.noteAnswer(c)
	case message.Receipt:
		t.calls.noteReceipt(f.About, f.Serial)
	case message.Reply, message.End:
		return true, t.calls.gameLink.Receive(f)
	default:
		return c.IsStaleLogFrame(f), nil
	}
	return true, nil
}

func (t *topology) AfterReceive() {
	t.newcomers.endCorrections()
	if !t.session.Replaced() {
		t.openings.expire(t.session.Now)
		t.handOffs.update()
	}
}

func (t *topology) Steer() {
	s := t.session
	err := t.router(s.Now)
	if s.Replaced() {
		return
	}
	if err != nil {
		s.End(err)
		return
	}
	t.calls.route()
	if !s.Replaced() {
		s.World.Entities.Notify() // closing a connection may have despawned entities
	}
}

func (t *topology) RouteCalls() { t.calls.route() }

func (t *topology) Lost(c *clientconn.Conn, reason error) { t.calls.giveUpOn(c, reason) }

func (t *topology) Ended(reason error) { t.calls.gameLink.Close(reason) }
