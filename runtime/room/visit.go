package room

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room/internal/cluster"
	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
)

const (
	// answerTimeout is how long a request may take to answer, not counting any wait in the queue.
	answerTimeout = 15 * time.Second
	// progressInterval is how often a client is told that its request is still being worked on.
	progressInterval = 500 * time.Millisecond
	// maxEarlyBytes is the most that a client may send while it waits for an answer. It leaves room for the hello.
	maxEarlyBytes = 2 * limits.MaxHello
)

// visit is one connection, from its arrival until it is passed to a room or ends. It runs on a goroutine of its own.
type visit struct {
	server *Server
	stream exchange.Stream
	// address is where the connection came from.
	address string
	// waiter is the player's place in the queue, while they have one.
	waiter atomic.Pointer[waiter]
	// isAnswered is true once the connection has been sent a seat or a redirect.
	isAnswered bool
	// hasAskedToEnter is true once the connection has made a request after that.
	hasAskedToEnter bool
	// reservedHere names the seat on this server that the connection has reserved and not yet entered. Its room is
	// empty if there is none.
	reservedHere struct{ room, seat string }
}

// outcome is the result of one request.
type outcome struct {
	reply exchange.Reply
	// seat is set if the connection is to be passed to that seat's room after the reply.
	seat *seat
	err  error
}

// serve answers the connection's requests in turn.
func (v *visit) serve(ctx context.Context) {
	for {
		request, err := v.nextRequest(ctx)
		if err != nil {
			v.end(err)
			return
		}
		if !v.mayAsk(request.Op) {
			v.end(refuse(protocol.Invalid, "this connection has had its answer"))
			return
		}
		result := v.await(ctx, request)
		if result.err != nil {
			v.end(result.err)
			return
		}

		result.reply.Others = v.server.members.otherAddresses()
		v.send(result.reply)
		if result.seat != nil {
			result.seat.attach(v.stream.Conn, v.stream.Unread())
			return
		}
		v.isAnswered = result.reply.Page == nil
		if reserved := result.reply.Seat; reserved != nil && reserved.Here {
			v.reservedHere.room = reserved.Room
			v.reservedHere.seat = hashOf(request.Ticket)
		}
	}
}

// mayAsk reports whether the connection may make a request. After a seat or a redirect, the only request left is one
// Enter for a seat on this server. A connection therefore holds one reservation at most. It also cannot send Enter
// over and over, which matters because the limits by address do not count Enter.
func (v *visit) mayAsk(op exchange.Op) bool {
	if !v.isAnswered {
		return true
	}
	isFirstEntry := op == exchange.Enter && v.reservedHere.room != "" && !v.hasAskedToEnter
	v.hasAskedToEnter = true
	return isFirstEntry
}

// nextRequest waits for the client to send a request.
func (v *visit) nextRequest(ctx context.Context) (exchange.Request, error) {
	endSilence, err := v.server.door.beginSilence(v.address)
	if err != nil {
		return exchange.Request{}, err
	}
	defer endSilence()

	deadline := time.Now().Add(limits.HandshakeTimeout)
	for pause := shortestPoll; time.Now().Before(deadline); pause = min(pause+shortestPoll, longestPoll) {
		data, err := v.stream.Next(exchange.MaxRequest)
		if err != nil {
			return exchange.Request{}, err
		}
		if data != nil {
			return exchange.ParseRequest(data)
		}
		if !cluster.Sleep(ctx, pause) {
			return exchange.Request{}, refuseAsDraining()
		}
	}
	return exchange.Request{}, refuse(protocol.TimedOut, "no request arrived within %v", limits.HandshakeTimeout)
}

// await answers a request on another goroutine. Meanwhile it tells the client of its progress, and gives the request up
// if the client leaves.
func (v *visit) await(serverCtx context.Context, request exchange.Request) outcome {
	s := v.server
	// A player who has a seat is always served, since the seats bound the number of such players.
	if s.door.waiting.Add(1) > int64(s.config.Limits.Waiting) && request.Op != exchange.Enter {
		s.door.waiting.Add(-1)
		return outcome{err: refuse(protocol.ServerFull, "too many players are waiting; try again later")}
	}
	ctx, cancel := context.WithTimeout(serverCtx, answerTimeout+s.queue.timeoutFor(request))
	defer cancel()
	answered := make(chan outcome, 1)
	go func() {
		defer s.door.waiting.Add(-1)
		answered <- v.answerSafely(ctx, request)
	}()

	progress := time.NewTicker(progressInterval)
	defer progress.Stop()
	for {
		select {
		case result := <-answered:
			if result.err == nil || ctx.Err() == nil {
				return result
			}
		case <-progress.C:
			if err := v.sendProgress(); err != nil {
				return outcome{err: err}
			}
		case <-ctx.Done():
			if serverCtx.Err() != nil {
				return outcome{err: refuseAsDraining()}
			}
			return outcome{err: refuseAsBusy()}
		}
	}
}

func (v *visit) answerSafely(ctx context.Context, request exchange.Request) (result outcome) {
	err := fault.Safely(func() (err error) {
		if request.Op == exchange.Enter {
			result.seat, result.reply, err = v.server.rooms.enter(ctx, request)
		} else {
			result.reply, err = v.server.matchmaker.answer(ctx, v, request)
		}
		return err
	})
	result.err = err
	return result
}

// sendProgress tells the client that its request is alive. It returns an error if the client has gone.
func (v *visit) sendProgress() error {
	if err := v.stream.Fill(); err != nil {
		return err
	}
	if len(v.stream.Unread()) > maxEarlyBytes {
		return refuse(protocol.TooLarge, "the client sent too much before it had a room")
	}
	s := v.server
	v.send(exchange.Reply{Others: s.members.otherAddresses(), Waiting: s.queue.progressOf(v.waiter.Load())})
	return nil
}

func (v *visit) send(reply exchange.Reply) {
	if !v.stream.Conn.Write(exchange.Append(nil, reply)) {
		v.stream.Refuse(refuse(protocol.TooSlow, "the client stopped reading"))
	}
}

// end ends the connection, and tells the client why unless the client has gone.
func (v *visit) end(cause error) {
	s := v.server
	s.rooms.cancelReservation(v.reservedHere.room, v.reservedHere.seat)
	_, saidGoodbye := errors.AsType[*message.Goodbye](cause)
	if saidGoodbye || errors.Is(cause, protocol.ConnectionLost) {
		v.stream.Conn.Hangup(nil)
		return
	}

	refusal := refusalIn(cause)
	if refusal == nil {
		s.logger.Error("a request for a room failed", "client", v.address, "error", cause)
		refusal = refuse(protocol.Internal, "the server failed to answer")
	}
	s.countRefusal(refusal.Code)
	v.stream.Refuse(refusal)
}
