//go:build linux

package main

import (
	"errors"
	"net"
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestASocketReadsWhatAPollHasFound(t *testing.T) {
	server, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer func() { must(t, server.Close()) }()
	must(t, server.SetDeadline(time.Now().Add(time.Minute)))
	set, err := newSocketSet(server.LocalAddr().(*net.UDPAddr).AddrPort())
	must(t, err)
	_, err = set.open()
	must(t, err)
	second, err := set.open()
	must(t, err)

	_, err = second.WriteTo([]byte("ping"), server.LocalAddr())
	must(t, err)
	buf := make([]byte, 16)
	n, from, err := server.ReadFrom(buf)
	must(t, err)
	_, err = server.WriteTo(buf[:n], from)
	must(t, err)

	// Wait for the echo to arrive. A signal can interrupt the wait.
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		_, err = unix.EpollWait(set.epoll, set.events, 60_000)
	}
	set.poll()
	if len(set.sockets[0].readable) != 0 || len(set.sockets[1].readable) != 1 {
		t.Fatal("the poll did not wake the second socket alone")
	}
	clear(buf)
	n, _, err = second.ReadFrom(buf)
	if string(buf[:n]) != "ping" || err != nil {
		t.Errorf("read %q, %v", buf[:n], err)
	}

	must(t, second.SetReadDeadline(time.Now()))
	if _, _, err := second.ReadFrom(buf); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("a read after the deadline gave %v", err)
	}
}
