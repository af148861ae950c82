package ingest

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/remote"
	"github.com/netgen-go/netgen/runtime/internal/replicate"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Receiver reads from one connection.
type Receiver struct {
	intake *Intake
	world  *core.World
	conn   *remote.Conn
	// onHello is given the connection's first message. It must either call Join or end the connection.
	onHello func(hello []byte)
	// client is the sending side of the connection. It is nil until the client has joined.
	client *replicate.Client

	inbox message.Inbox
	// backlog holds the frames of the last message that have yet to run, because the tick's allowance ran out.
	backlog []byte
	// withFrames holds the recent datagrams that carried frames, so that a duplicate runs nothing twice.
	withFrames message.Received

	allowances allowances
	liveness   liveness
	delays     delayEstimate
	commands   commandReceiver
	// lastForeignCall is the serial of the client's last [message.RoutedCall] about an entity that the player does not
	// own. Only a zone uses it.
	lastForeignCall uint64
}

// NewReceiver returns the receiver for a connection that has just been accepted.
func (in *Intake) NewReceiver(conn *remote.Conn, onHello func(hello []byte)) *Receiver {
	return &Receiver{
		intake:   in,
		world:    in.world,
		conn:     conn,
		onHello:  onHello,
		liveness: liveness{heardAt: in.world.Clock.Tick},
	}
}

// Join starts to accept everything that a player may send. The connection's terms must have been set.
func (r *Receiver) Join(client *replicate.Client) {
	clock := &r.world.Clock
	r.client = client
	r.liveness = liveness{heardAt: clock.Tick, readAt: clock.Tick}
	r.delays.heardAt = clock.RealUptime()
	r.commands = newCommandReceiver(r)
}

// Receive reads and applies what the client has sent, up to this tick's allowance. It may end the connection.
func (r *Receiver) Receive() {
	r.allowances.renew(r.intake.workload.share)
	if r.conn.Active() {
		r.conn.Link.Arrival = rpc.Arrival{HeldUp: r.estimateHeldUp()}
	}
	r.receiveStream()
	if r.conn.Active() {
		r.conn.Link.Arrival.Bunched = false
	}
	r.receiveDatagrams()
	if r.allowances.anyUsedUp() {
		r.intake.workload.busyClients++
	}
	r.checkTimeouts()
}

// receiveStream acts on the client's messages. It reads from the transport at most once, and not at all while it has
// a backlog. The transport's flow control then holds the client back.
func (r *Receiver) receiveStream() {
	var lost error
	hasRead := false
	messages := 0
	for r.conn.Ended == nil && r.drainBacklog() {
		data, err := r.inbox.Next(r.maxMessage())
		switch {
		case err != nil:
			r.endStream(err)
		case data == nil && !hasRead:
			hasRead = true
			lost = r.readTransport()
		case data == nil:
			if lost != nil {
				r.conn.Lose(fmt.Errorf("%w: %w", protocol.ConnectionLost, lost))
			}
			return
		case !r.conn.Joined():
			r.onHello(data)
		default:
			r.backlog = data
			// A client writes one message in each update. On a steady link, several messages in one tick only mean that
			// the client updates faster than the server ticks. On an uneven link they may have been held up together.
			r.conn.Link.Arrival.Bunched = messages > 0 && r.delays.isUneven(r.world.Clock.RealUptime())
			messages++
		}
	}
}

// drainBacklog acts on the frames in the backlog, and reports whether the connection is ready for its next message.
func (r *Receiver) drainBacklog() bool {
	var err error
	r.backlog, err = r.receiveFrames(r.backlog, &r.allowances.stream, anyKind)
	if err != nil {
		r.conn.Refuse(err, protocol.Malformed)
	}
	return len(r.backlog) == 0 && r.conn.Ended == nil
}

func (r *Receiver) maxMessage() int {
	if r.conn.Joined() {
		return message.MaxClientMessage
	}
	return limits.MaxHello
}

// readTransport feeds the inbox. It returns an error if the stream has ended.
func (r *Receiver) readTransport() error {
	data, err := r.conn.Transport.Receive()
	r.conn.CountReceived(len(data))
	r.inbox.Feed(data)
	return err
}

// endStream ends the connection after an error from the inbox.
func (r *Receiver) endStream(err error) {
	if _, saidGoodbye := errors.AsType[*message.Goodbye](err); saidGoodbye {
		// The reason that the client gave is not believed, because the game's OnLeave may act on the code.
		r.conn.Lose(protocol.Left)
		return
	}
	r.conn.Refuse(err, protocol.Malformed)
}
