package multiconn

import (
	"fmt"
	"slices"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/clientconn"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// presumeDeadAfter is how long a server must have been silent for the client to assume that it has crashed, once a
// call's entity turns up on another server. The silent server may have run the call without saving the result, so the
// call must not be sent again. Any takeover of a zone takes longer than this.
const presumeDeadAfter = time.Second

// callRouter sends each call to the server that has the call's subject: see [message.SubjectOf].
// It keeps a reliable call until a server gives a receipt, and sends it again if the subject changes servers first.
type callRouter struct {
	session *clientconn.Session
	// gameLink is the link that gameplay sends on. It belongs to no connection.
	gameLink *rpc.Link
	// calls lists the reliable calls that no server has confirmed running, oldest first.
	calls []routedCall
	// bytes is the total size of the frames in calls.
	bytes int
	// lastSerial is the last serial that was given to a routed call.
	lastSerial uint64
	// asked lists the servers that may be answering each request.
	asked []askedServer
}

// routedCall is a reliable call that no server has confirmed running.
type routedCall struct {
	// frame is the call itself. If the call is a request, the frame has the request's serial.
	frame message.Frame
	// size is the size of the frame in bytes.
	size    int
	subject protocol.ID
	// serial is the call's sequence number, counted across all subjects.
	serial uint64
	// sentOn is the connection that the call was last sent on, or nil.
	sentOn *clientconn.Conn
	// unsent says that the call must be sent, or sent again.
	unsent bool
}

// askedServer is a server that has been sent a request.
type askedServer struct {
	// request is the serial of the request.
	request uint64
	conn    *clientconn.Conn
}

func newCallRouter(s *clientconn.Session) callRouter {
	return callRouter{session: s, gameLink: s.World.RPC.NewLink(0, false)}
}

// route moves the calls that gameplay has made to the links of the right connections.
func (r *callRouter) route() {
	r.routeUnreliable()
	r.takeReliable()
	r.failOrphans()
	if r.session.Replaced() {
		return
	}
	r.asked = slices.DeleteFunc(r.asked, func(a askedServer) bool { return !r.gameLink.Awaits(a.request) })
	for _, call := range r.calls {
		if call.unsent && call.sentOn != nil && call.sentOn.Silence() > presumeDeadAfter {
			const reason = "the server is silent, and another has taken its place"
			call.sentOn.End(&protocol.Refusal{Code: protocol.TimedOut, Reason: reason})
			return
		}
	}
	r.sendUnsent()
}

func (r *callRouter) routeUnreliable() {
	queue := &r.gameLink.Unreliable
	for call := range message.QueuedFrames(queue.Bytes()) {
		if c := r.session.ServerOf(message.SubjectOf(call)); c != nil {
			_ = c.Link.PushUnreliable(call.FrameHeader, call.Payload) // an unreliable call may be lost
		}
	}
	queue.Clear()
}

// takeReliable moves the reliable calls from the game's link to r.calls, until r.calls is as large as a queue may be.
// The remaining calls stay on the game's link, which then fills up and refuses further calls.
func (r *callRouter) takeReliable() {
	queue := &r.gameLink.Reliable
	run := queue.Bytes()
	for len(run) > 0 && r.bytes < limits.MaxQueue {
		f, rest := message.CutQueuedFrame(run)
		size := len(run) - len(rest)
		run = rest
		if f.Kind == message.Cancel {
			r.cancel(f)
			continue
		}
		f.Payload = slices.Clone(f.Payload)
		r.lastSerial++
		call := routedCall{frame: f, size: size, subject: message.SubjectOf(f), serial: r.lastSerial, unsent: true}
		r.calls = append(r.calls, call)
		r.bytes += size
	}
	queue.Discard(queue.Len() - len(run))
}

// cancel passes a Cancel frame to every server that was sent the request.
func (r *callRouter) cancel(f message.Frame) {
	for _, a := range r.asked {
		if a.request == f.Serial {
			a.conn.Link.Reliable.Push(f.FrameHeader, nil)
		}
	}
	r.remove(func(call routedCall) bool { return call.frame.Serial == f.Serial })
}

// failOrphans drops the calls about entities that have gone. If such a call is a request, the request fails.
func (r *callRouter) failOrphans() {
	var requests []uint64
	r.remove(func(call routedCall) bool {
		isOrphan := r.session.World.Entities.Find(call.subject) == nil
		if isOrphan && call.frame.Serial != 0 {
			requests = append(requests, call.frame.Serial)
		}
		return isOrphan
	})
	for _, request := range requests {
		r.gameLink.Fail(request, protocol.UnknownEntity)
	}
}

func (r *callRouter) sendUnsent() {
	if len(r.calls) == 0 {
		return
	}
	previous := map[protocol.ID]uint64{}
	for i := range r.calls {
		call := &r.calls[i]
		if c := r.session.ServerOf(call.subject); call.unsent && c != nil {
			c.Link.Reliable.PushRouted(message.Routed{
				Subject:  call.subject,
				Serial:   call.serial,
				Previous: previous[call.subject],
				Call:     call.frame,
			})
			call.sentOn = c
			call.unsent = false
			if call.frame.Serial != 0 {
				r.asked = append(r.asked, askedServer{request: call.frame.Serial, conn: c})
			}
		}
		previous[call.subject] = call.serial
	}
}

func (r *callRouter) remove(match func(routedCall) bool) {
	r.calls = slices.DeleteFunc(r.calls, func(call routedCall) bool {
		if !match(call) {
			return false
		}
		r.bytes -= call.size
		return true
	})
}

// noteReceipt forgets the calls about an entity, up to a serial, because a server has confirmed running them.
func (r *callRouter) noteReceipt(subject protocol.ID, serial uint64) {
	r.remove(func(call routedCall) bool { return call.subject == subject && call.serial <= serial })
}

// resendAbout has the unconfirmed calls about an entity sent again, because a server has just sent that entity whole.
func (r *callRouter) resendAbout(subject protocol.ID) {
	for i := range r.calls {
		if r.calls[i].subject == subject {
			r.calls[i].unsent = true
		}
	}
}

func (r *callRouter) awaitsAnswerFrom(c *clientconn.Conn) bool {
	return slices.ContainsFunc(r.asked, func(a askedServer) bool { return a.conn == c })
}

// giveUpOn drops the calls that were sent on a connection which has ended. They may have run, and must not run twice.
func (r *callRouter) giveUpOn(c *clientconn.Conn, reason error) {
	r.remove(func(call routedCall) bool { return call.sentOn == c })
	for _, a := range slices.Clone(r.asked) {
		if a.conn == c {
			r.gameLink.Fail(a.request, fmt.Errorf("%w: %w", protocol.NotConnected, reason))
		}
	}
}
