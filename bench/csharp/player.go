package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/netgen-go/netgen/bench/csharp/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// tolerance is half a step of a position, and a little for rounding to a float32.
const tolerance = 0.0011

// fedConn is a connection that is handed its packets.
type fedConn struct {
	arrived packets
	// sent collects what the client sends, if keepsSent is set.
	sent      packets
	keepsSent bool
}

func (c *fedConn) Dial() transport.Conn   { return c }
func (c *fedConn) Room(time.Duration) int { return math.MaxInt32 }
func (c *fedConn) RemoteAddr() string     { return "recording" }
func (c *fedConn) Hangup([]byte)          {}
func (c *fedConn) Close() error           { return nil }

func (c *fedConn) Receive() ([]byte, error) {
	stream := c.arrived.Stream
	c.arrived.Stream = nil
	return stream, nil
}

func (c *fedConn) ReceiveDatagram() []byte {
	if len(c.arrived.Datagrams) == 0 {
		return nil
	}
	datagram := c.arrived.Datagrams[0]
	c.arrived.Datagrams = c.arrived.Datagrams[1:]
	return datagram
}

func (c *fedConn) SendDatagram(p []byte) {
	if c.keepsSent {
		c.sent.Datagrams = append(c.sent.Datagrams, bytes.Clone(p))
	}
}

func (c *fedConn) Write(p []byte) bool {
	if c.keepsSent {
		c.sent.Stream = append(c.sent.Stream, p...)
	}
	return true
}

// player is a Go client whose frames come at a steady rate in virtual time. dotnet/Player.cs is its port.
type player struct {
	client *client.Client
	conn   fedConn
	now    time.Time
	// frameTime is a whole number of .NET's ticks of 100 ns.
	frameTime time.Duration
	err       error
}

func newPlayer(frameRate int, isGame bool, conn fedConn) (p *player, err error) {
	p = &player{conn: conn, now: time.Unix(1, 0), frameTime: (time.Second / time.Duration(frameRate)).Truncate(100)}
	config := client.Config{OnError: p.check}
	if isGame {
		config.Input, config.Step = game.Input, game.Step
	}
	p.client, err = client.New(game.Protocol, config)
	if err != nil {
		return nil, err
	}
	w := p.client.World()
	game.BeatRPC.Handle(w, func(_ world.Call, beat game.Beat) { p.check(game.EchoRPC.Send(w, game.Echo(beat))) })
	p.client.Connect(&p.conn)
	return p, nil
}

func (p *player) check(err error) { p.err = errors.Join(p.err, err) }

func (p *player) frame(arrived packets) {
	p.conn.arrived = arrived
	p.now = p.now.Add(p.frameTime)
	p.client.Update(p.now)
}

// verify fails if the client has had any fault, or if it does not hold the recording's last state.
func (p *player) verify(r *recording) error {
	if err := errors.Join(p.err, p.client.Err()); err != nil {
		return err
	}
	for id, want := range r.Final {
		e, ok := p.client.World().Find(id)
		if !ok {
			return fmt.Errorf("the Go client lacks entity %d", id)
		}
		got := positionOf(e)
		if max(got.X-want.X, want.X-got.X, got.Y-want.Y, want.Y-got.Y, got.Z-want.Z, want.Z-got.Z) > tolerance {
			return fmt.Errorf("the Go client has entity %d at %v, and not at %v", id, got, want)
		}
	}
	return nil
}

// replay plays a recording into a new Go client, and returns how long the measured frames took.
func replay(r *recording) (time.Duration, error) {
	p, err := newPlayer(r.TickRate, r.IsGame, fedConn{})
	if err != nil {
		return 0, err
	}
	for _, arrived := range r.WarmUp {
		p.frame(arrived)
	}
	start := time.Now()
	for _, arrived := range r.Frames {
		p.frame(arrived)
	}
	elapsed := time.Since(start)
	return elapsed, p.verify(r)
}
