package bot

import (
	"math/bits"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/wire"
)

// trackedConn is a connection that keeps track of what has been received on it, so that it can write acknowledgements.
// It is also the dialer that hands the connection to the real client.
type trackedConn struct {
	transport.Conn
	// dialer is what dialled Conn.
	dialer    transport.Dialer
	exchange  exchangeSkipper
	stream    streamTracker
	datagrams datagramTracker
	// ackedSeq is the newest datagram that an acknowledgement has named.
	ackedSeq uint64
	// ackedRead is the stream position that the last acknowledgement gave.
	ackedRead uint64
	// readToldAfter is the newest datagram that was named by an acknowledgement with an older stream position.
	readToldAfter uint64
}

func (c *trackedConn) Dial() transport.Conn { return c }

func (c *trackedConn) Transports() []string {
	named, _ := c.dialer.(transport.Named)
	return transport.NamesOf(named)
}

func (c *trackedConn) Receive() ([]byte, error) {
	data, err := c.Conn.Receive()
	c.stream.add(c.exchange.skip(data))
	return data, err
}

func (c *trackedConn) ReceiveDatagram() []byte {
	data := c.Conn.ReceiveDatagram()
	if data != nil {
		c.datagrams.add(data)
	}
	return data
}

// writeAck writes the first part of a client's datagram, which is an acknowledgement only if something new has arrived.
// It reports whether it wrote one.
func (c *trackedConn) writeAck(w *wire.Writer) (hasNews bool) {
	hasNews = c.datagrams.newest != c.ackedSeq || c.stream.read != c.ackedRead
	w.Bool(hasNews)
	if !hasNews {
		return false
	}
	if c.stream.read != c.ackedRead {
		c.readToldAfter = c.ackedSeq
	}
	c.ackedSeq = c.datagrams.newest
	c.ackedRead = c.stream.read
	w.Bits(c.ackedSeq&(1<<16-1), 16)
	serverKnowsRead := c.datagrams.echo > c.readToldAfter
	w.Bool(serverKnowsRead)
	if !serverKnowsRead {
		w.Bits(c.ackedRead&(1<<24-1), 24)
	}
	last := 0
	for missing := c.datagrams.missing; missing != 0; missing &= missing - 1 {
		behind := bits.TrailingZeros64(missing)
		w.Count(uint64(behind - last))
		last = behind
	}
	w.Count(0)
	return true
}

// streamTracker counts the bytes of the stream's pieces, without storing them.
type streamTracker struct {
	// read is the size of the pieces that have arrived whole, without their headers.
	read uint64
	// header holds the bits so far of the varint that starts the current piece.
	header uint64
	// headerBits is how many bits header holds.
	headerBits int
	// unread is how many bytes of the current piece are still to come. It is 0 until the header is complete.
	unread uint64
}

func (s *streamTracker) add(data []byte) {
	for len(data) > 0 {
		if s.unread == 0 {
			s.addHeaderByte(data[0])
			data = data[1:]
			continue
		}
		skipped := min(s.unread, uint64(len(data)))
		data = data[skipped:]
		s.unread -= skipped
		if s.unread == 0 {
			*s = streamTracker{read: s.read + s.pieceSize()}
		}
	}
}

func (s *streamTracker) addHeaderByte(b byte) {
	s.header |= uint64(b&0x7f) << s.headerBits
	s.headerBits += 7
	if b < 0x80 {
		s.unread = s.pieceSize()
	}
}

// pieceSize drops the two bits of the header that give the piece's kind.
func (s *streamTracker) pieceSize() uint64 { return s.header >> 2 }

// datagramTracker reads the header and the timing of each of the server's datagrams.
type datagramTracker struct {
	// newest is the highest number of a datagram that has arrived.
	newest uint64
	// missing has bit n set if datagram number newest-n has not arrived.
	missing uint64
	// echo is the newest datagram whose acknowledgement the server is known to have.
	echo uint64
	// snapshotOf holds the snapshot of each recent datagram, indexed by number. The welcome's snapshot counts as 0.
	snapshotOf [1024]uint32
	// newestSnapshot is the latest snapshot that a datagram has belonged to.
	newestSnapshot uint32
	// snapshots counts the times that newestSnapshot has risen.
	snapshots int
	// tooLate says that the server has reported a lead of less than minLead.
	tooLate bool
}

func (d *datagramTracker) add(data []byte) {
	r := wire.ReaderOn(data)
	if r.Bool() {
		return // the server has heard no acknowledgement for most of a minute, so the run has failed anyway
	}
	echo := d.newest - uint64(uint16(d.newest-r.Take(16)))
	seq := echo + r.Count() + 1
	snapshot := *d.slot(echo) + uint32(r.Count()) + 1
	if r.Bool() {
		r.Int() // the tick that the report is about
		d.tooLate = r.Int() < minLead
	}

	*d.slot(seq) = snapshot
	d.echo = max(d.echo, echo)
	if seq > d.newest {
		ahead := seq - d.newest
		d.newest = seq
		d.missing = d.missing<<ahead | (1<<ahead - 1)
	}
	d.missing &^= 1 << (d.newest - seq)
	if snapshot > d.newestSnapshot {
		d.newestSnapshot = snapshot
		d.snapshots++
	}
}

func (d *datagramTracker) slot(seq uint64) *uint32 {
	return &d.snapshotOf[seq%uint64(len(d.snapshotOf))]
}

// takeTooLate returns tooLate and clears it, so that each report is acted on once.
func (d *datagramTracker) takeTooLate() bool {
	tooLate := d.tooLate
	d.tooLate = false
	return tooLate
}
