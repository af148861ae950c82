package main

import (
	"errors"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/netgen-go/netgen/runtime/transport/quic"
)

// playOverQUIC plays the match on loopback, in real time.
func (m *match) playOverQUIC(opts options) error {
	var sockets [2]net.PacketConn // The server's socket is first, and the client's is second.
	for i := range sockets {
		socket, err := net.ListenPacket("udp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer socket.Close()
		sockets[i] = socket
		if opts.RTT > 0 || opts.Loss > 0 {
			sockets[i] = &badSocket{
				PacketConn: socket,
				delay:      opts.RTT / 2,
				loss:       opts.Loss / 100,
				random:     rand.New(rand.NewPCG(opts.Seed, uint64(i))),
			}
		}
	}

	listener, err := quic.Listen("", quic.Options{PacketConn: sockets[0]})
	if err != nil {
		return err
	}
	m.server.Listen(listener)
	m.client.Connect(quic.Dialer{Address: listener.JoinAddress(), PacketConn: sockets[1]})

	frames := time.Tick(2 * time.Millisecond)
	for !m.over() {
		now := <-frames
		m.client.Update(now)
		m.server.Update(now)
	}
	return errors.Join(m.failure(), m.client.Close(), m.server.Close())
}

// badSocket delays and loses the UDP packets that are sent through it, so QUIC itself has to cope with the bad link.
type badSocket struct {
	net.PacketConn
	delay time.Duration
	// loss is the share of packets to lose, from 0 to 1.
	loss float64

	mu     sync.Mutex // guards random
	random *rand.Rand
}

func (s *badSocket) WriteTo(p []byte, to net.Addr) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.random.Float64() >= s.loss {
		packet := slices.Clone(p)
		time.AfterFunc(s.delay, func() { _, _ = s.PacketConn.WriteTo(packet, to) }) // A failure is one more loss.
	}
	return len(p), nil
}
