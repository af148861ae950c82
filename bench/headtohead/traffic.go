//go:build linux

package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// captureTime is how long packets are counted for.
	captureTime = 3 * time.Second
	// ringBytesPerClient gives each client room for over 300 packets a second.
	ringBytesPerClient = 1024 * ringFrameSize
	// ringFrameSize holds the kernel's header for one packet, and then the packet's IP header and ports.
	ringFrameSize = 128
)

// flow counts the whole IP packets that went in one direction.
type flow struct {
	packets int
	bytes   int
}

// traffic counts the packets of one server.
type traffic struct {
	// down is what the server sent.
	down flow
	// up is what the bots sent.
	up flow
}

// add counts a packet, given its first bytes. It ignores any packet that is not TCP or UDP on the server's port.
func (t *traffic) add(packet []byte) {
	const shortestHeader = 20
	if len(packet) < shortestHeader {
		return
	}
	headerSize := 4 * int(packet[0]&0x0f)
	protocol := packet[9]
	if len(packet) < headerSize+4 || protocol != unix.IPPROTO_TCP && protocol != unix.IPPROTO_UDP {
		return
	}
	var direction *flow
	switch serverPort {
	case int(binary.BigEndian.Uint16(packet[headerSize:])):
		direction = &t.down
	case int(binary.BigEndian.Uint16(packet[headerSize+2:])):
		direction = &t.up
	default:
		return
	}
	direction.packets++
	direction.bytes += int(binary.BigEndian.Uint16(packet[2:]))
}

// capture counts the IPv4 packets in this network namespace for about captureTime, and returns how long it counted.
// The kernel copies the start of each packet into a ring, which is read only at the end. See packet(7).
func capture(clients int) (t traffic, took time.Duration, err error) {
	// With protocol 0, the socket receives nothing until it is bound.
	fd, err := unix.Socket(unix.AF_PACKET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return t, 0, fmt.Errorf("opening a packet socket: %w", err)
	}
	defer os.NewFile(uintptr(fd), "packet socket").Close()
	ring, err := mapRing(fd, clients)
	if err != nil {
		return t, 0, fmt.Errorf("mapping a packet ring: %w", err)
	}
	defer func() { err = errors.Join(err, unix.Munmap(ring)) }()

	ipv4InNetworkOrder := binary.NativeEndian.Uint16(binary.BigEndian.AppendUint16(nil, unix.ETH_P_IP))
	if err := unix.Bind(fd, &unix.SockaddrLinklayer{Protocol: ipv4InNetworkOrder}); err != nil {
		return t, 0, fmt.Errorf("binding a packet socket: %w", err)
	}
	start := time.Now()
	time.Sleep(captureTime)
	stats, err := unix.GetsockoptTpacketStats(fd, unix.SOL_PACKET, unix.PACKET_STATISTICS)
	took = time.Since(start)
	if err != nil {
		return t, 0, err
	}
	if stats.Drops > 0 {
		return t, 0, fmt.Errorf("%d packets did not fit in the packet ring", stats.Drops)
	}

	for i := range int(stats.Packets) {
		slot := ring[i*ringFrameSize:][:ringFrameSize]
		header := (*unix.Tpacket2Hdr)(unsafe.Pointer(&slot[0]))
		t.add(slot[header.Net:][:header.Snaplen])
	}
	return t, took, nil
}

// mapRing gives a packet socket a ring that is large enough for a whole capture, and returns the ring's memory.
func mapRing(fd, clients int) ([]byte, error) {
	if err := unix.SetsockoptInt(fd, unix.SOL_PACKET, unix.PACKET_VERSION, unix.TPACKET_V2); err != nil {
		return nil, err
	}
	size := clients * ringBytesPerClient
	layout := unix.TpacketReq{
		Block_size: ringBytesPerClient,
		Block_nr:   uint32(clients),
		Frame_size: ringFrameSize,
		Frame_nr:   uint32(size / ringFrameSize),
	}
	if err := unix.SetsockoptTpacketReq(fd, unix.SOL_PACKET, unix.PACKET_RX_RING, &layout); err != nil {
		return nil, err
	}
	return unix.Mmap(fd, 0, size, unix.PROT_READ, unix.MAP_SHARED)
}
