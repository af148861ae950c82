package lean

import (
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// socketBuffer is the size that is asked for each of the socket's buffers. The receive buffer must hold all that
	// arrives between two ticks.
	socketBuffer = 7 << 20
	// sendTimeout is how long a write waits for room in the send buffer.
	sendTimeout = 100 * time.Millisecond
)

// batchSocket is a second socket on QUIC's port, which receives only the lean packets.
//
// It is a bare file descriptor, and not a [net.UDPConn], to keep it out of Go's network poller. The poller would wake
// the process for every packet, which costs more than all the rest of a player's traffic. This socket is read when the
// game polls a connection.
type batchSocket struct {
	// mu keeps close from releasing fd, whose number could then be reused, while a read or a write is using it.
	mu sync.RWMutex
	// fd is -1 once the socket is closed.
	fd int

	reader batchReader
	writer batchWriter
}

// openBatchSocket opens a socket with the same address as first, and has the kernel give it the lean packets.
func openBatchSocket(first *net.UDPConn) (*batchSocket, error) {
	raw, err := first.SyscallConn()
	if err != nil {
		return nil, err
	}
	s := &batchSocket{fd: -1}
	var openErr error
	err = raw.Control(func(firstFD uintptr) { openErr = s.openBeside(int(firstFD)) })
	if err := errors.Join(err, openErr); err != nil {
		return nil, errors.Join(err, s.close())
	}

	s.reader.prepare()
	s.setOptions(first.LocalAddr().(*net.UDPAddr))
	return s, nil
}

// openBeside binds a new socket to the address of the socket firstFD.
func (s *batchSocket) openBeside(firstFD int) error {
	address, err := unix.Getsockname(firstFD)
	if err != nil {
		return fmt.Errorf("getsockname: %w", err)
	}
	family := unix.AF_INET
	if _, isIPv6 := address.(*unix.SockaddrInet6); isIPv6 {
		family = unix.AF_INET6
	}
	fd, err := unix.Socket(family, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("socket: %w", err)
	}
	s.fd = fd
	if family == unix.AF_INET6 {
		if err := copyOption(firstFD, fd, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY); err != nil {
			return fmt.Errorf("IPV6_V6ONLY: %w", err)
		}
	}

	// Some sandboxes accept any socket option and ignore it. QUIC's packets would then be shared out between the two
	// sockets, and half of all clients could not join. A kernel that does read the option refuses an empty filter.
	if attachFilter(fd, nil) == nil {
		return errors.New("this kernel ignores SO_ATTACH_REUSEPORT_CBPF")
	}
	if err := copyDevice(firstFD, fd); err != nil {
		return fmt.Errorf("SO_BINDTODEVICE: %w", err)
	}

	// The first socket gets this option only now, after it was bound, so a port that was in use has been an error.
	for _, socket := range []int{firstFD, fd} {
		if err := unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_REUSEPORT, 1); err != nil {
			return fmt.Errorf("SO_REUSEPORT: %w", err)
		}
	}
	if err := unix.Bind(fd, address); err != nil {
		return fmt.Errorf("bind: %w", err)
	}
	if err := steerLeanPackets(fd); err != nil {
		return fmt.Errorf("SO_ATTACH_REUSEPORT_CBPF: %w", err)
	}
	return nil
}

// copyDevice ties a socket to the same network interface as another, if that one is tied to any. The kernel groups two
// sockets only if they agree in this.
func copyDevice(fromFD, toFD int) error {
	device, err := unix.GetsockoptString(fromFD, unix.SOL_SOCKET, unix.SO_BINDTODEVICE)
	if err != nil || device == "" {
		return err
	}
	return unix.BindToDevice(toFD, device)
}

func copyOption(fromFD, toFD, level, option int) error {
	value, err := unix.GetsockoptInt(fromFD, level, option)
	if err != nil {
		return err
	}
	return unix.SetsockoptInt(toFD, level, option, value)
}

// steerLeanPackets installs the filter that chooses which of the port's sockets gets each packet. The filter makes the
// test that [IsPacket] makes, and returns an index in the order in which the sockets were bound.
func steerLeanPackets(fd int) error {
	return attachFilter(fd, []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: 0},
		{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: 0xC0},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: rtpVersion2, Jt: 0, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
	})
}

func attachFilter(fd int, filter []unix.SockFilter) error {
	program := unix.SockFprog{Len: uint16(len(filter))}
	if len(filter) > 0 {
		program.Filter = &filter[0]
	}
	return unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_REUSEPORT_CBPF, &program)
}

// setOptions sets the options that the socket can work without, so it ignores their errors.
func (s *batchSocket) setOptions(local *net.UDPAddr) {
	// Each FORCE option passes the system's limit, and works only for a privileged process.
	for _, option := range []int{unix.SO_RCVBUF, unix.SO_RCVBUFFORCE, unix.SO_SNDBUF, unix.SO_SNDBUFFORCE} {
		_ = unix.SetsockoptInt(s.fd, unix.SOL_SOCKET, option, socketBuffer)
	}
	timeout := unix.NsecToTimeval(sendTimeout.Nanoseconds())
	_ = unix.SetsockoptTimeval(s.fd, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &timeout)
	// The time that a packet waits for the next tick must not be mistaken for a queue in the network.
	_ = unix.SetsockoptInt(s.fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1)

	switch {
	case !local.IP.IsUnspecified():
		// The socket has one address, so there is no need to learn where each packet was sent.
	case local.IP.To4() != nil:
		_ = unix.SetsockoptInt(s.fd, unix.IPPROTO_IP, unix.IP_PKTINFO, 1)
	default:
		_ = unix.SetsockoptInt(s.fd, unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO, 1)
	}
}

// read returns a batch of the packets that are waiting, and whether more may be. It does not block. The packets are
// valid until the next call, and their times count from origin.
func (s *batchSocket) read(origin time.Time) (packets []incoming, more bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.fd < 0 {
		return nil, false
	}
	packets = s.reader.read(s.fd, origin)
	return packets, len(packets) == batchSize
}

func (s *batchSocket) write(b *batch) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.fd >= 0 {
		s.writer.write(s.fd, b)
	}
}

func (s *batchSocket) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fd < 0 {
		return nil
	}
	err := unix.Close(s.fd)
	s.fd = -1
	return err
}
