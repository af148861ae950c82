//go:build linux

package main

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// socketSet opens the bots' UDP sockets, which cost less than those of package net. Each socket is connected, so the
// kernel does not look up a route for each packet. No socket is in Go's poller, which wakes for each packet that is
// sent or received. Instead, the swarm calls poll once in each phase. The sockets last until the process ends.
type socketSet struct {
	server *net.UDPAddr
	// epoll is the descriptor of an epoll instance that watches every socket.
	epoll   int
	sockets []*socket
	// events is the memory for the results of one poll. It has an element for each socket.
	events []unix.EpollEvent
}

// newSocketSet returns an empty set of sockets, for a server at an IPv4 address.
func newSocketSet(server netip.AddrPort) (*socketSet, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	return &socketSet{server: net.UDPAddrFromAddrPort(server), epoll: epoll}, err
}

// open returns a new socket that exchanges packets with the server alone.
func (set *socketSet) open() (net.PacketConn, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socket", err)
	}
	server := &unix.SockaddrInet4{Addr: set.server.AddrPort().Addr().As4(), Port: set.server.Port}
	// The kernel hands back the Fd field with each event, so the field can hold the socket's index.
	event := unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(len(set.sockets))}
	err = errors.Join(unix.Connect(fd, server), unix.EpollCtl(set.epoll, unix.EPOLL_CTL_ADD, fd, &event))
	if err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}

	s := &socket{fd: fd, server: set.server, readable: make(chan struct{}, 1)}
	set.sockets = append(set.sockets, s)
	set.events = append(set.events, unix.EpollEvent{})
	return s, nil
}

// poll lets each socket that has a packet waiting read one packet. It does not block.
func (set *socketSet) poll() {
	count, _ := unix.EpollWait(set.epoll, set.events, 0) // after an error, the next poll finds the same packets
	for _, event := range set.events[:max(count, 0)] {
		set.sockets[event.Fd].wakeReader()
	}
}

// socket is as much of a [net.PacketConn] as a QUIC dialer needs.
type socket struct {
	fd     int
	server *net.UDPAddr
	// readable wakes the goroutine that is in ReadFrom.
	readable chan struct{}
	// interrupted says that a read deadline is set.
	interrupted atomic.Bool
}

func (s *socket) wakeReader() {
	select {
	case s.readable <- struct{}{}:
	default:
	}
}

func (s *socket) ReadFrom(p []byte) (int, net.Addr, error) {
	for !s.interrupted.Load() {
		<-s.readable
		if n, err := unix.Read(s.fd, p); err == nil {
			return n, s.server, nil
		}
	}
	return 0, nil, os.ErrDeadlineExceeded
}

func (s *socket) WriteTo(p []byte, _ net.Addr) (int, error) { return unix.Write(s.fd, p) }

// SetReadDeadline treats every deadline as already past, because QUIC sets one only to stop its reader.
func (s *socket) SetReadDeadline(deadline time.Time) error {
	s.interrupted.Store(!deadline.IsZero())
	s.wakeReader()
	return nil
}

func (s *socket) SetDeadline(deadline time.Time) error { return s.SetReadDeadline(deadline) }
func (s *socket) SetWriteDeadline(time.Time) error     { return nil }
func (s *socket) LocalAddr() net.Addr                  { return &net.UDPAddr{IP: s.server.IP} }
func (s *socket) Close() error                         { return nil }
