// Package rpc carries calls between a world and its connections. It holds the dispatch table, the queues, the rate
// limits and the requests that are in flight.
//
// An [Endpoint] belongs to a world, and has one [Link] for each connection. A [Method] is one type of RPC. A frame is
// one encoded call, reply, write or log event, and a run is several frames end to end. A serial is the number that
// matches a request with its replies.
//
// The package knows entities only by ID, and does no sending: the server and the client empty each link's queues.
package rpc

import (
	"cmp"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Endpoint holds one world's RPCs.
type Endpoint struct {
	// Entries is the dispatch table.
	Entries []Entry
	// Clients holds the server's link to each connected player, in order of peer. A change makes a new slice,
	// because a broadcast may be ranging over the old one.
	Clients []*Link
	// Server is the link on which this machine calls the server. It is nil until a client has connected.
	Server *Link
	// Loopback is, on a server, the other end of Server. It is the server's link to the player at this machine,
	// or to itself if there is no such player.
	Loopback *Link
	// Refusals counts what this machine has refused, by code.
	Refusals map[protocol.Code]uint64
	// Failures counts the frames on which the game's code failed with an error that is not a refusal.
	Failures int
	// OnReply is told of each reply that is queued. It may be nil.
	OnReply func(to *Link, e *Entry, payload []byte)

	clock  *timeline.Clock
	faults *fault.Reporter
	// groups says where each package's methods start in Entries.
	groups []numberedGroup
	// payload is scratch memory for the payload that is being written.
	payload wire.Writer
	// pumped is scratch memory for the frames that a server is delivering to itself or to its local player.
	pumped []byte
}

type numberedGroup struct {
	group *Group
	// first is the number of the group's first method.
	first int
}

// NewEndpoint numbers the methods of the groups, in order.
func NewEndpoint(groups []*Group, clock *timeline.Clock, faults *fault.Reporter) *Endpoint {
	ownership := &Method{RPC: protocol.RPC{Name: "RequestOwnership"}, Replies: OneReply}
	x := &Endpoint{
		Entries:  []Entry{OwnershipRequest: {Method: ownership}},
		Refusals: map[protocol.Code]uint64{},
		clock:    clock,
		faults:   faults,
	}
	for _, g := range groups {
		x.groups = append(x.groups, numberedGroup{group: g, first: len(x.Entries)})
		for _, m := range g.Methods {
			x.Entries = append(x.Entries, Entry{Method: m, Number: len(x.Entries)})
		}
	}
	return x
}

// Entry returns a method's row of the dispatch table, or nil if the method is not in this world's protocol.
func (x *Endpoint) Entry(m *Method) *Entry {
	for _, g := range x.groups {
		if g.group == m.group {
			return &x.Entries[g.first+m.index]
		}
	}
	return nil
}

// Payload returns an empty writer for a payload. Its bytes are valid until the next call.
func (x *Endpoint) Payload() *wire.Writer {
	x.payload.Reset()
	return &x.payload
}

// AddClient lists the server's link to a player.
func (x *Endpoint) AddClient(l *Link) {
	at, _ := x.findClient(l.Peer)
	x.Clients = slices.Insert(slices.Clip(x.Clients), at, l)
}

// Client returns the server's link to a player, or nil if the player is not connected.
func (x *Endpoint) Client(peer protocol.Peer) *Link {
	at, found := x.findClient(peer)
	if !found {
		return nil
	}
	return x.Clients[at]
}

func (x *Endpoint) findClient(peer protocol.Peer) (at int, found bool) {
	return slices.BinarySearchFunc(x.Clients, peer, func(l *Link, peer protocol.Peer) int {
		return cmp.Compare(l.Peer, peer)
	})
}

func (x *Endpoint) removeClient(l *Link) {
	x.Clients = slices.DeleteFunc(slices.Clone(x.Clients), func(other *Link) bool { return other == l })
}

// ExpireRequests fails the requests that have waited too long. Call it whenever the clock's uptime has advanced.
func (x *Endpoint) ExpireRequests() {
	if x.Server != nil {
		x.Server.ExpireRequests()
	}
	for _, l := range x.Clients {
		l.ExpireRequests()
	}
}

// PumpToServer delivers the calls that gameplay on a server has sent to that same server.
func (x *Endpoint) PumpToServer() { x.pump(x.Server, x.Loopback) }

// PumpToLocalPlayer delivers the calls that a server has sent to the player at this machine.
func (x *Endpoint) PumpToLocalPlayer() { x.pump(x.Loopback, x.Server) }

func (x *Endpoint) pump(from, to *Link) {
	if !from.HasQueued() {
		return
	}
	// Handlers add to the queues and may pump them again, so this call takes the scratch memory for itself.
	run := append(x.pumped[:0], from.Reliable.Bytes()...)
	run = append(run, from.Unreliable.Bytes()...)
	x.pumped = nil
	defer func() { x.pumped = run }()
	from.Reliable.Clear()
	from.Unreliable.Clear()

	for f := range message.QueuedFrames(run) {
		if err := to.Receive(f); err != nil {
			x.faults.Report(err)
		}
	}
}
