package scale

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/memory"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// roundTripTicks gives a client a round trip of 100 ms, unless the scene has MixedDelays.
	roundTripTicks = 6
	// loss is the fraction of packets that are lost in each direction.
	loss = 0.02
)

// fakeClient is the server's connection to a simulated client. The client sends acknowledgements as a real client does,
// but decodes nothing, so a measurement includes only the server's time and allocations.
type fakeClient struct {
	// world is the server's world, whose tick serves as the clock.
	world  *world.World
	random *rand.Rand
	// hello is a real client's opening message. It is nil once the server has read it.
	hello     []byte
	roundTrip world.Tick

	// inFlight is a ring buffer of the datagrams whose acknowledgements are not yet due.
	inFlight [256]packet
	// first is the index of the oldest datagram in inFlight. It wraps around by overflowing.
	first uint8
	// count is the number of datagrams in inFlight.
	count uint8
	// sent holds the latest sequence number and stream position that the server has sent.
	sent packet
	// stalledUntil is the tick at which the last lost stream packet will have been retransmitted.
	stalledUntil world.Tick

	// newest is the sequence number of the newest datagram that has arrived.
	newest uint64
	// missing has bit n set if datagram number newest-n was lost.
	missing uint64
	// read is how many stream bytes have arrived.
	read uint64
	// ack is a reused buffer for acknowledgements.
	ack wire.Writer
}

// packet is a datagram that the server has sent.
type packet struct {
	// due is the tick at which the datagram's acknowledgement reaches the server.
	due world.Tick
	// seq is the datagram's sequence number.
	seq uint64
	// read is how many stream bytes the server had written when it sent the datagram.
	read uint64
}

func (p *fakeClient) lost() bool { return p.random.Float64() < loss }

func (p *fakeClient) Room(time.Duration) int { return math.MaxInt32 }
func (p *fakeClient) RemoteAddr() string     { return "fake" }
func (p *fakeClient) Hangup([]byte)          {}
func (p *fakeClient) Close() error           { return nil }

func (p *fakeClient) Receive() ([]byte, error) {
	hello := p.hello
	p.hello = nil
	return hello, nil
}

func (p *fakeClient) Write(piece []byte) bool {
	header, _ := binary.Uvarint(piece)
	p.sent.read += header >> 2
	if p.lost() {
		p.stalledUntil = p.world.Tick() + 2*p.roundTrip
	}
	return true
}

func (p *fakeClient) SendDatagram([]byte) {
	p.sent.seq++
	if !p.lost() {
		p.sent.due = p.world.Tick() + p.roundTrip
		p.inFlight[p.first+p.count] = p.sent
		p.count++
	}
}

// ReceiveDatagram acknowledges the datagrams whose round trip has passed. It returns nil if there are none, or if the
// acknowledgement itself is lost.
func (p *fakeClient) ReceiveDatagram() []byte {
	now := p.world.Tick()
	before := p.newest
	for p.count > 0 && p.inFlight[p.first].due <= now {
		arrived := p.inFlight[p.first]
		p.first++
		p.count--

		// Every datagram between the previous newest and this one was lost.
		ahead := arrived.seq - p.newest
		p.missing = (p.missing<<ahead | (1<<ahead - 1)) &^ 1
		p.newest = arrived.seq
		if now >= p.stalledUntil {
			p.read = arrived.read
		}
	}
	if p.newest == before || p.lost() {
		return nil
	}
	return p.encodeAck()
}

// encodeAck returns an acknowledgement datagram in the format that docs/wire.md specifies.
func (p *fakeClient) encodeAck() []byte {
	w := &p.ack
	last := 0
	w.Reset()
	w.Reserve(1024)
	w.Bool(true)
	w.Bits(p.newest&(1<<16-1), 16)
	w.Bool(false) // the stream position follows
	w.Bits(p.read&(1<<24-1), 24)
	for missing := p.missing; missing != 0; missing &= missing - 1 {
		w.Count(uint64(bits.TrailingZeros64(missing) - last))
		last = bits.TrailingZeros64(missing)
	}
	w.Count(0)
	w.Bool(false)
	return w.Bytes()
}

// fakeListener hands the server a fixed number of fake clients.
type fakeListener struct {
	world *world.World
	hello []byte
	// waiting is how many clients have not yet been accepted.
	waiting     int
	mixedDelays bool
}

func (*fakeListener) Transports() []string { return []string{"memory"} }
func (*fakeListener) Close() error         { return nil }

func (l *fakeListener) Accept() transport.Conn {
	if l.waiting == 0 {
		return nil
	}
	l.waiting--
	p := &fakeClient{
		world:     l.world,
		random:    rand.New(rand.NewPCG(2, uint64(l.waiting))),
		hello:     l.hello,
		roundTrip: roundTripTicks,
	}
	if l.mixedDelays {
		p.roundTrip = world.Tick(1 + p.random.IntN(2*roundTripTicks))
	}
	return p
}

// AddFakeClients makes count clients join. They acknowledge what the server sends, and do nothing else.
func (w *World) AddFakeClients(count int) error {
	c, err := client.New(Protocol, client.Config{})
	if err != nil {
		return err
	}
	// Capture a real client's hello message, for every fake client to send.
	var listener memory.Listener
	c.Connect(&listener)
	hello, err := listener.Accept().Receive()
	w.Listen(&fakeListener{world: w.World(), hello: hello, waiting: count, mixedDelays: w.scene.MixedDelays})
	return err
}
