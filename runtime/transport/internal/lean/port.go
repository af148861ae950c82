package lean

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Port is the lean path's share of one UDP port. It passes each packet to its connection, and sends the packets of all
// connections together. Any number of goroutines may use it.
type Port struct {
	// conn is the socket that QUIC or a WebSocket client reads. The port writes to it, unless there is a batch socket.
	conn net.PacketConn
	// batchSocket is the port's own socket, or nil.
	batchSocket *batchSocket
	poller      poller
	outbox      outbox
	// opened is the origin of this package's times, which are durations since then.
	opened time.Time
	// rejected counts the packets that were dropped as forged, replayed or truncated, or as being for no connection.
	rejected atomic.Uint64

	pathsMu sync.RWMutex
	// paths holds each connection's path, by its ID.
	paths map[uint32]*path
}

// incoming is a packet that has been read from a socket.
type incoming struct {
	packet []byte
	from   route
	// at is when the packet reached this machine.
	at time.Duration
}

// NewPort returns a port that sends through conn. Whoever reads conn must pass the lean packets to [Port.Deliver].
func NewPort(conn net.PacketConn) *Port {
	p := &Port{conn: conn, opened: time.Now(), paths: map[uint32]*path{}}
	p.outbox.start(p.write)
	return p
}

// OpenBatchSocket gives the port a socket of its own, beside conn and with the same address, which it reads and writes
// in batches. It must be called before the port is used. If it fails, as it does on any system but Linux, the port
// still works through conn.
func (p *Port) OpenBatchSocket() (err error) {
	udp, ok := p.conn.(*net.UDPConn)
	if !ok {
		return errors.ErrUnsupported
	}
	p.batchSocket, err = openBatchSocket(udp)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	p.poller.stop = stop
	go p.pollWhileNeglected(ctx)
	return nil
}

// Close releases the port's batch socket. It leaves conn open.
func (p *Port) Close() error {
	if p.batchSocket == nil {
		return nil
	}
	p.poller.stop()
	return p.batchSocket.close()
}

// Number returns the UDP port number, or 0 if conn has none.
func (p *Port) Number() int {
	if udp, ok := p.conn.LocalAddr().(*net.UDPAddr); ok {
		return udp.Port
	}
	return 0
}

// Rejected returns how many packets have been dropped as forged, replayed or truncated, or as being for no connection.
func (p *Port) Rejected() uint64 { return p.rejected.Load() }

func (p *Port) now() time.Duration { return time.Since(p.opened) }

// Deliver handles a packet that was read from conn. It may overwrite the packet, and does not keep it.
func (p *Port) Deliver(packet []byte, from net.Addr) {
	udp, ok := from.(*net.UDPAddr)
	if !ok {
		p.rejected.Add(1)
		return
	}
	now := p.now()
	p.receive(incoming{packet: packet, from: route{remote: udp.AddrPort()}, at: now}, now)
}

func (p *Port) receive(in incoming, now time.Duration) {
	var to *path
	h, wellFormed := readHeader(in.packet)
	if wellFormed {
		p.pathsMu.RLock()
		to = p.paths[h.id]
		p.pathsMu.RUnlock()
	}
	if to == nil || !to.receive(h, in, now) {
		p.rejected.Add(1)
	}
}

// write sends a batch of packets. A packet that cannot be sent counts as lost.
func (p *Port) write(b *batch) {
	if p.batchSocket != nil {
		p.batchSocket.write(b)
		return
	}
	for i, entry := range b.entries {
		_, _ = p.conn.WriteTo(b.packet(i), entry.to.udp)
	}
}

func (p *Port) pathCount() int {
	p.pathsMu.RLock()
	defer p.pathsMu.RUnlock()
	return len(p.paths)
}

// add registers a client's path, under the ID that the server chose.
func (p *Port) add(added *path) {
	p.pathsMu.Lock()
	defer p.pathsMu.Unlock()
	p.paths[added.id] = added
}

// addWithNewID registers a server's path. The ID is random, so that only somebody who sees the connection's packets can
// make the server check a forged packet's tag.
func (p *Port) addWithNewID(added *path) {
	p.pathsMu.Lock()
	defer p.pathsMu.Unlock()
	for {
		var random [4]byte
		_, _ = rand.Read(random[:]) // Read never fails.
		added.id = binary.BigEndian.Uint32(random[:])
		if p.paths[added.id] == nil {
			p.paths[added.id] = added
			return
		}
	}
}

func (p *Port) remove(removed *path) {
	p.pathsMu.Lock()
	defer p.pathsMu.Unlock()
	delete(p.paths, removed.id)
}
