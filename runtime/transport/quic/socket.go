package quic

import (
	"errors"
	"net"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	quicgo "github.com/quic-go/quic-go"
	"golang.org/x/net/ipv4"

	"github.com/netgen-go/netgen/runtime/transport/internal/lean"
)

// socket wraps a UDP socket, and turns temporary network failures into packet loss. Sends and reads both fail for a
// moment when Wi-Fi drops or a firewall reloads. Without this wrapper, quic-go would end a connection at the first
// failed send, and end every connection at the first failed read.
//
// It also takes the lean path's packets out of what quic-go reads.
type socket struct {
	net.PacketConn
	// sendError holds the error of the latest failed send. It helps to explain a handshake that got no answer.
	sendError atomic.Pointer[error]
	// repeater sees every outgoing packet, so that it can repeat the packets for a peer that has gone silent.
	repeater probeRepeater
	// lean receives the lean path's packets.
	lean *lean.Port
}

func (s *socket) WriteTo(p []byte, to net.Addr) (int, error) {
	if s.repeater.shouldKeep(p, to) {
		packet := slices.Clone(p)
		// A repeat that fails is only another lost packet.
		s.repeater.keep(to, func() { _, _ = s.PacketConn.WriteTo(packet, to) })
	}
	_, err := s.PacketConn.WriteTo(p, to)
	return len(p), s.filterSendError(err)
}

// filterSendError hides every send error from quic-go, except the error that says that the socket is closed.
func (s *socket) filterSendError(err error) error {
	if err == nil || errors.Is(err, net.ErrClosed) {
		return err
	}
	s.sendError.Store(new(err))
	return nil
}

func (s *socket) ReadFrom(p []byte) (int, net.Addr, error) {
	for {
		n, from, err := s.PacketConn.ReadFrom(p)
		if err != nil || !lean.IsPacket(p[:n]) {
			return n, from, filterReadError(err)
		}
		s.lean.Deliver(p[:n], from)
	}
}

// filterReadError marks a read error as temporary if the network path caused it and the socket is still usable.
func filterReadError(err error) error {
	if err == nil {
		return nil
	}
	pathErrors := []error{
		syscall.ECONNREFUSED,
		syscall.ECONNRESET,
		syscall.EHOSTUNREACH,
		syscall.ENETUNREACH,
		syscall.ENETDOWN,
		syscall.ENETRESET,
		syscall.ENOBUFS,
	}
	if !slices.ContainsFunc(pathErrors, func(target error) bool { return errors.Is(err, target) }) {
		return err
	}
	time.Sleep(time.Millisecond) // quic-go retries immediately, so without a pause it would spin.
	return temporaryError{err}
}

// temporaryError is a [net.Error] that tells quic-go to keep reading.
type temporaryError struct{ error }

func (temporaryError) Temporary() bool { return true }
func (temporaryError) Timeout() bool   { return false }

// SetReadBuffer lets quic-go enlarge the receive buffer, if the wrapped socket supports that.
func (s *socket) SetReadBuffer(size int) error {
	if conn, ok := s.PacketConn.(interface{ SetReadBuffer(int) error }); ok {
		return conn.SetReadBuffer(size)
	}
	return nil
}

// SetWriteBuffer lets quic-go enlarge the send buffer, if the wrapped socket supports that.
func (s *socket) SetWriteBuffer(size int) error {
	if conn, ok := s.PacketConn.(interface{ SetWriteBuffer(int) error }); ok {
		return conn.SetWriteBuffer(size)
	}
	return nil
}

// withFastPath returns the PacketConn to give to quic-go. If the wrapped socket can read and write in batches, the
// result is a [udpSocket], which passes those methods through. Otherwise the result is s.
func (s *socket) withFastPath() net.PacketConn {
	udp, ok := s.PacketConn.(quicgo.OOBCapablePacketConn)
	if !ok {
		return s
	}
	if batches, ok := udp.(batchReader); ok {
		return &udpSocket{socket: s, udp: udp, batches: batches}
	}
	if _, ok := udp.(net.Conn); ok {
		return &udpSocket{socket: s, udp: udp, batches: ipv4.NewPacketConn(udp)}
	}
	return s
}

type batchReader interface {
	ReadBatch(messages []ipv4.Message, flags int) (int, error)
}

// udpSocket adds quic-go's batch methods to a [socket] that wraps a [net.UDPConn] or a type with the same methods.
type udpSocket struct {
	*socket
	udp     quicgo.OOBCapablePacketConn
	batches batchReader
}

var _ quicgo.OOBCapablePacketConn = (*udpSocket)(nil)

func (s *udpSocket) SyscallConn() (syscall.RawConn, error) { return s.udp.SyscallConn() }

func (s *udpSocket) ReadMsgUDP(p, control []byte) (n, controlSize, flags int, from *net.UDPAddr, err error) {
	n, controlSize, flags, from, err = s.udp.ReadMsgUDP(p, control)
	return n, controlSize, flags, from, filterReadError(err)
}

func (s *udpSocket) ReadBatch(messages []ipv4.Message, flags int) (int, error) {
	for {
		n, err := s.batches.ReadBatch(messages, flags)
		if err != nil || n == 0 {
			return n, filterReadError(err)
		}
		if s.takeLeanPackets(messages[:n]) < n {
			return n, nil
		}
	}
}

// takeLeanPackets delivers the lean packets among some messages, and returns how many there were. It leaves an empty
// message in the place of each, which quic-go ignores.
func (s *udpSocket) takeLeanPackets(messages []ipv4.Message) (taken int) {
	for i := range messages {
		m := &messages[i]
		if packet := m.Buffers[0][:m.N]; lean.IsPacket(packet) {
			s.lean.Deliver(packet, m.Addr)
			m.N = 0
			taken++
		}
	}
	return taken
}

func (s *udpSocket) WriteMsgUDP(p, control []byte, to *net.UDPAddr) (n, controlSize int, err error) {
	if s.repeater.shouldKeep(p, to) {
		packet := slices.Clone(p)
		control := slices.Clone(control)
		// A repeat that fails is only another lost packet.
		s.repeater.keep(to, func() { _, _, _ = s.udp.WriteMsgUDP(packet, control, to) })
	}
	_, _, err = s.udp.WriteMsgUDP(p, control, to)
	if err != nil && offloadRefused(err, control) {
		// quic-go must see this error, so that it stops using segmentation offload and sends each packet separately.
		return 0, 0, err
	}
	return len(p), len(control), s.filterSendError(err)
}
