package lean

import (
	"encoding/binary"
	"net/netip"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// This file calls recvmmsg and sendmmsg. Package x/net wraps those calls only for sockets that are in Go's poller, and
// allocates an address for each packet.

const (
	// batchSize is the most packets in one system call.
	batchSize = 64
	// controlSize has room for a packet's timestamp and its destination address.
	controlSize = 96
)

// mmsghdr is the kernel's struct mmsghdr.
type mmsghdr struct {
	header unix.Msghdr
	// size is how many bytes the kernel has received or sent.
	size uint32
}

// sockaddr holds the kernel's struct sockaddr_in or sockaddr_in6.
type sockaddr [unix.SizeofSockaddrInet6]byte

func (s *sockaddr) route() route {
	port := binary.BigEndian.Uint16(s[2:])
	if binary.NativeEndian.Uint16(s[:]) == unix.AF_INET {
		return route{remote: netip.AddrPortFrom(netip.AddrFrom4([4]byte(s[4:])), port)}
	}
	return route{
		remote: netip.AddrPortFrom(netip.AddrFrom16([16]byte(s[8:])), port),
		scope:  binary.NativeEndian.Uint32(s[24:]),
	}
}

// set stores a route's remote address, and returns the size of the struct.
func (s *sockaddr) set(r route) uint32 {
	*s = sockaddr{}
	binary.BigEndian.PutUint16(s[2:], r.remote.Port())
	ip := r.remote.Addr()
	if ip.Is4() {
		binary.NativeEndian.PutUint16(s[:], unix.AF_INET)
		*(*[4]byte)(s[4:]) = ip.As4()
		return unix.SizeofSockaddrInet4
	}
	binary.NativeEndian.PutUint16(s[:], unix.AF_INET6)
	*(*[16]byte)(s[8:]) = ip.As16()
	binary.NativeEndian.PutUint32(s[24:], r.scope)
	return unix.SizeofSockaddrInet6
}

// batchReader holds the memory for one call of recvmmsg. Element i of each array belongs to packet i.
type batchReader struct {
	headers  [batchSize]mmsghdr
	vectors  [batchSize]unix.Iovec
	controls [batchSize][controlSize]byte
	sources  [batchSize]sockaddr
	// buffers have a spare byte, so that an oversized packet is seen to be too long.
	buffers [batchSize][maxPacket + 1]byte
	packets [batchSize]incoming
}

// prepare points the headers at the reader's memory.
func (r *batchReader) prepare() {
	for i := range r.headers {
		r.vectors[i].Base = &r.buffers[i][0]
		r.vectors[i].SetLen(len(r.buffers[i]))
		h := &r.headers[i].header
		h.Iov = &r.vectors[i]
		h.SetIovlen(1)
		h.Name = &r.sources[i][0]
		h.Control = &r.controls[i][0]
		r.resetSizes(i)
	}
}

// resetSizes restores the sizes that the kernel overwrites when it fills a header.
func (r *batchReader) resetSizes(i int) {
	h := &r.headers[i].header
	h.Namelen = uint32(len(r.sources[i]))
	h.SetControllen(controlSize)
}

// read returns up to batchSize packets without blocking. Their times count from origin.
func (r *batchReader) read(fd int, origin time.Time) []incoming {
	// The call cannot block, so the scheduler need not be told of it.
	count, _, errno := unix.RawSyscall6(unix.SYS_RECVMMSG,
		uintptr(fd), uintptr(unsafe.Pointer(&r.headers[0])), batchSize, unix.MSG_DONTWAIT, 0, 0)
	if errno != 0 {
		return nil
	}

	now := time.Now()
	sinceOrigin := now.Sub(origin)
	for i := range int(count) {
		in := incoming{packet: r.buffers[i][:r.headers[i].size], from: r.sources[i].route(), at: sinceOrigin}
		var stamp time.Time
		in.from.local, stamp = readControl(r.controls[i][:r.headers[i].header.Controllen])
		// The kernel's stamp is on the wall clock, so an age that cannot be right means that the clock has been set.
		if age := now.Sub(stamp); age > 0 && age < maxPacketAge {
			in.at -= age
		}
		r.packets[i] = in
		r.resetSizes(i)
	}
	return r.packets[:count]
}

// maxPacketAge is the longest wait in the receive buffer that is believed.
const maxPacketAge = 10 * time.Second

// readControl returns what a packet's control messages say: where it was sent, and when it arrived. Either may be zero.
func readControl(control []byte) (local netip.Addr, stamp time.Time) {
	for len(control) >= unix.SizeofCmsghdr {
		h, data, rest, err := unix.ParseOneSocketControlMessage(control)
		if err != nil {
			break
		}
		control = rest
		switch {
		case h.Level == unix.SOL_SOCKET && h.Type == unix.SCM_TIMESTAMPNS:
			stamp = time.Unix((*unix.Timespec)(unsafe.Pointer(&data[0])).Unix())
		case h.Level == unix.IPPROTO_IP && h.Type == unix.IP_PKTINFO:
			local = netip.AddrFrom4([4]byte(data[4:])) // the field ipi_spec_dst
		case h.Level == unix.IPPROTO_IPV6 && h.Type == unix.IPV6_PKTINFO:
			local = netip.AddrFrom16([16]byte(data))
		}
	}
	return local, stamp
}

// sourceControl returns the control message that sends a packet from a local address, or nil for the zero address.
func sourceControl(local netip.Addr) []byte {
	switch {
	case local.Is4():
		return unix.PktInfo4(&unix.Inet4Pktinfo{Spec_dst: local.As4()})
	case local.Is6():
		return unix.PktInfo6(&unix.Inet6Pktinfo{Addr: local.As16()})
	default:
		return nil
	}
}

// batchWriter holds the memory for one call of sendmmsg. Element i of each array belongs to packet i.
type batchWriter struct {
	headers      [batchSize]mmsghdr
	vectors      [batchSize]unix.Iovec
	destinations [batchSize]sockaddr
}

// write sends a whole batch. A packet that cannot be sent counts as lost.
func (w *batchWriter) write(fd int, b *batch) {
	for next := 0; next < len(b.entries); {
		count := min(len(b.entries)-next, batchSize)
		for i := range count {
			w.describe(i, b.packet(next+i), b.entries[next+i].to)
		}
		sent, errno := w.send(fd, count)
		switch errno {
		case 0:
			next += sent
		case unix.EINTR:
			// Nothing was sent, so try again.
		case unix.EAGAIN:
			return // The send buffer has been full for sendTimeout, and the rest of the batch is stale.
		default:
			next++ // The error is about the first packet only, such as that there is no route to its address.
		}
	}
}

// send sends the first count headers, and returns how many of them the kernel took.
func (w *batchWriter) send(fd, count int) (int, unix.Errno) {
	// The first try cannot block, so the scheduler need not be told of it. Telling it would wake two more threads.
	sent, _, errno := unix.RawSyscall6(unix.SYS_SENDMMSG,
		uintptr(fd), uintptr(unsafe.Pointer(&w.headers[0])), uintptr(count), unix.MSG_DONTWAIT, 0, 0)
	if errno == unix.EAGAIN {
		sent, _, errno = unix.Syscall6(unix.SYS_SENDMMSG,
			uintptr(fd), uintptr(unsafe.Pointer(&w.headers[0])), uintptr(count), 0, 0, 0)
	}
	return int(sent), errno
}

// describe fills header i.
func (w *batchWriter) describe(i int, packet []byte, to *peer) {
	w.vectors[i].Base = &packet[0]
	w.vectors[i].SetLen(len(packet))
	h := &w.headers[i].header
	h.Iov = &w.vectors[i]
	h.SetIovlen(1)
	h.Name = &w.destinations[i][0]
	h.Namelen = w.destinations[i].set(to.route)
	h.Control = unsafe.SliceData(to.control)
	h.SetControllen(len(to.control))
}
