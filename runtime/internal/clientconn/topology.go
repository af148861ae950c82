package clientconn

import (
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/replica"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/transport"
)

// Topology holds all the behaviour that differs between a session with one server and a session with several zones.
type Topology interface {
	// OtherSources returns the object that decides whether an entity comes from c's server or from another server. It
	// returns nil if there can be no other server.
	OtherSources(c *Conn) replica.OtherSources
	// GameLink returns the link that gameplay sends its calls on, given the connection that first sent the root entity.
	GameLink(first *Conn) *rpc.Link

	// BeforeReceive runs in each update, before any connection is read.
	BeforeReceive()
	// ChangesApplied runs after each message of ordered changes, before the watchers and the message's frames.
	ChangesApplied()
	// Intercept is offered each frame from a server. If it takes the frame, the connection's link does not get it.
	Intercept(c *Conn, f message.Frame) (taken bool, err error)
	// AfterReceive runs once every connection has been read.
	AfterReceive()
	// Steer runs after the update's ticks. It may open and close connections, and it routes the calls that are waiting.
	Steer()
	// RouteCalls moves the calls on the game's link to the links of the connections that they must go on.
	RouteCalls()

	// Lost is called when one connection has ended.
	Lost(c *Conn, reason error)
	// Ended is called when the session has ended.
	Ended(reason error)
}

// ZoneDialer is the dialer for a world of zones. Client.Connect can be given only a transport.Dialer, so a session
// checks for this type, and calls NewTopology instead of Dial.
type ZoneDialer struct {
	// Dialer serves a caller that wants a single connection, and does not know of zones.
	transport.Dialer
	// NewTopology returns the topology for a session whose player joins with a token.
	NewTopology func(s *Session, token string) Topology
}

// oneServer is the topology of a session that has a single connection.
type oneServer struct{ session *Session }

func (oneServer) OtherSources(*Conn) replica.OtherSources { return nil }

func (oneServer) GameLink(first *Conn) *rpc.Link { return first.Link }

func (oneServer) Intercept(*Conn, message.Frame) (bool, error) { return false, nil }

func (o oneServer) Lost(_ *Conn, reason error) { o.session.End(reason) }

func (oneServer) BeforeReceive()  {}
func (oneServer) ChangesApplied() {}
func (oneServer) AfterReceive()   {}
func (oneServer) Steer()          {}
func (oneServer) RouteCalls()     {}
func (oneServer) Ended(error)     {}
