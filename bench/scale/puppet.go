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

// A client is 100 ms away unless delays are mixed, and loses 2% of packets each way.
const (
	roundTripTicks = 6
	loss           = 0.02
)

// puppet is a connection to a client that acknowledges as a real one does and decodes
// nothing, so that a measurement holds the server's work and allocations alone.
type puppet struct {
	world     *world.World
	random    *rand.Rand
	hello     []byte
	roundTrip world.Tick

	// inFlight is a ring of what was sent, until its acknowledgement is due.
	inFlight     [256]packet
	first, count uint8
	sent         packet
	// stalledUntil is when the stream has made up its last loss.
	stalledUntil world.Tick

	newest, missing, read uint64
	ack                   wire.Writer
}

type packet struct {
	due       world.Tick
	seq, read uint64
}

func (p *puppet) lost() bool { return p.random.Float64() < loss }

func (p *puppet) Room(time.Duration) int { return math.MaxInt32 }
func (p *puppet) RemoteAddr() string     { return "puppet" }
func (p *puppet) Hangup([]byte)          {}
func (p *puppet) Close() error           { return nil }

func (p *puppet) Receive() ([]byte, error) {
	hello := p.hello
	p.hello = nil
	return hello, nil
}

func (p *puppet) Write(piece []byte) bool {
	header, _ := binary.Uvarint(piece)
	if p.sent.read += header >> 2; p.lost() {
		p.stalledUntil = p.world.Tick() + 2*p.roundTrip
	}
	return true
}

func (p *puppet) SendDatagram([]byte) {
	if p.sent.seq++; !p.lost() {
		p.sent.due = p.world.Tick() + p.roundTrip
		p.inFlight[p.first+p.count] = p.sent
		p.count++
	}
}

// ReceiveDatagram returns an acknowledgement, as docs/wire.md gives it.
func (p *puppet) ReceiveDatagram() []byte {
	now, before := p.world.Tick(), p.newest
	for ; p.count > 0 && p.inFlight[p.first].due <= now; p.first, p.count = p.first+1, p.count-1 {
		arrived := p.inFlight[p.first]
		ahead := arrived.seq - p.newest
		if p.newest, p.missing = arrived.seq, (p.missing<<ahead|(1<<ahead-1))&^1; now >= p.stalledUntil {
			p.read = arrived.read
		}
	}
	if p.newest == before || p.lost() {
		return nil
	}
	w, last := &p.ack, 0
	w.Reset()
	w.Reserve(1024)
	w.Bool(true)
	w.Bits(p.newest&(1<<16-1), 16)
	w.Bits(p.read&(1<<24-1), 24)
	for missing := p.missing; missing != 0; missing &= missing - 1 {
		w.Count(uint64(bits.TrailingZeros64(missing) - last))
		last = bits.TrailingZeros64(missing)
	}
	w.Count(0)
	w.Bool(false)
	return w.Bytes()
}

// puppets is a listener with so many waiting.
type puppets struct {
	world   *world.World
	hello   []byte
	waiting int
	mixed   bool
}

func (*puppets) Transports() []string { return []string{"memory"} }
func (*puppets) Close() error         { return nil }

func (l *puppets) Accept() transport.Conn {
	if l.waiting == 0 {
		return nil
	}
	l.waiting--
	p := &puppet{world: l.world, random: rand.New(rand.NewPCG(2, uint64(l.waiting))), hello: l.hello, roundTrip: roundTripTicks}
	if l.mixed {
		p.roundTrip = world.Tick(1 + p.random.IntN(2*roundTripTicks))
	}
	return p
}

// AddPuppets has clients join that only acknowledge.
func (w *World) AddPuppets(count int) error {
	c, err := client.New(Protocol, client.Config{})
	if err != nil {
		return err
	}
	var listener memory.Listener
	c.Connect(&listener)
	hello, err := listener.Accept().Receive()
	w.Listen(&puppets{w.World(), hello, count, w.scene.MixedDelays})
	return err
}
