package quic

import (
	"encoding/binary"
	"errors"
	"net"
	"testing"

	"golang.org/x/sys/unix"
)

// brokenCard is a socket on which every send fails with EIO, as a send does when the network card cannot do
// segmentation offload.
type brokenCard struct{ *net.UDPConn }

func (brokenCard) WriteMsgUDP(_, _ []byte, _ *net.UDPAddr) (int, int, error) {
	return 0, 0, socketError(unix.EIO)
}

func TestQUICIsToldWhenOffloadIsRefused(t *testing.T) {
	const sizeBytes = 2
	header := unix.Cmsghdr{Level: unix.IPPROTO_UDP, Type: unix.UDP_SEGMENT}
	header.SetLen(unix.CmsgLen(sizeBytes))
	offload := make([]byte, unix.CmsgSpace(sizeBytes))
	_, err := binary.Encode(offload, binary.NativeEndian, header)
	must(t, err)
	s := &udpSocket{socket: &socket{}, udp: brokenCard{}}
	if _, _, err := s.WriteMsgUDP([]byte("a packet"), offload, nil); !errors.Is(err, unix.EIO) {
		t.Errorf("with offload: got %v", err)
	}
	if _, _, err := s.WriteMsgUDP([]byte("a packet"), nil, nil); err != nil {
		t.Errorf("without: got %v", err)
	}
}
