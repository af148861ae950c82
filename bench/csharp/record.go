package main

import (
	"bytes"
	"errors"

	"github.com/netgen-go/netgen/bench/csharp/game"
	"github.com/netgen-go/netgen/examples/replay/trace"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/memory"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// lossyRoundTrip is the extra round trip of a game's link, in ticks.
	lossyRoundTrip = 6
	// lossPeriod is how many datagrams such a link carries for each one that it loses.
	lossPeriod = 20
)

// packets is all that passes in one direction in one frame.
type packets struct {
	Stream    []byte
	Datagrams [][]byte
}

// recording is all that a client received in a scene. dotnet/Recording.cs reads it.
type recording struct {
	TickRate int
	IsGame   bool
	// WarmUp has the frames before the measurement, and Frames has the rest.
	WarmUp, Frames []packets
	// Final holds where each mover must be after the last frame.
	Final map[world.ID]game.Vec
	// Records is how many updates of entities the client must have applied by then.
	Records uint64
}

// match is a scene that is being played.
type match struct {
	scene  scene
	server *server.Server
	player *player
	// conn is the client's end of the connection.
	conn   transport.Conn
	movers []world.Entity
	// upward holds the client's packets that are on their way, oldest first.
	upward []packets
	// datagrams counts the server's datagrams.
	datagrams int
	// err collects everything that has failed.
	err error
}

func record(s scene) (*recording, error) {
	m, err := startMatch(s)
	if err != nil {
		return nil, err
	}
	var frames []packets
	ticks := trace.Synthetic(s.movers, s.warmUp+s.ticks, 1).Ticks
	for i, rows := range ticks {
		for n, row := range rows {
			m.check(s.pose(m.movers[n], row))
		}
		// The last tick is a snapshot, which must arrive whole.
		frames = append(frames, m.frame(s.isGame && i < len(ticks)-1))
		if m.err != nil {
			break
		}
	}

	if m.err != nil {
		return nil, errors.Join(m.err, m.player.client.Err(), m.server.Close())
	}
	r := &recording{TickRate: s.tickRate, IsGame: s.isGame, WarmUp: frames[:s.warmUp], Frames: frames[s.warmUp:]}
	r.Records = m.player.client.Stats().Records
	r.Final = map[world.ID]game.Vec{}
	for _, e := range m.movers {
		r.Final[e.ID()] = positionOf(e)
	}
	return r, errors.Join(m.player.verify(r), m.server.Close())
}

func startMatch(s scene) (m *match, err error) {
	m = &match{scene: s}
	config := server.Config{TickRate: s.tickRate, SnapshotRate: snapshotRate, Budget: 1 << 24, OnError: m.check}
	if s.isGame {
		m.upward = make([]packets, lossyRoundTrip)
		config.OnJoin, config.Step = spawnRunner, m.step
	}
	m.player, err = newPlayer(s.tickRate, s.isGame, fedConn{keepsSent: true})
	if err != nil {
		return nil, err
	}
	m.server, err = server.New(game.Protocol, config)
	if err != nil {
		return nil, err
	}
	game.EchoRPC.Handle(m.server.World(), func(world.Call, game.Echo) {})
	for range s.movers {
		e, err := m.server.World().Spawn(world.Server)
		m.check(err)
		m.movers = append(m.movers, e)
	}
	listener := new(memory.Listener)
	m.server.Listen(listener)
	m.conn = listener.Dial()
	return m, nil
}

func spawnRunner(w *world.World, player world.Peer) error {
	_, err := w.Spawn(player,
		game.RunnerChannel.With(game.Runner{}), game.GazeChannel.With(game.Gaze{}), game.StickCommand.Attach())
	return err
}

func (m *match) step(w *world.World) {
	game.Step(w)
	for e, runner := range game.RunnerChannel.All(w) {
		runner.Pos.Y += m.scene.shove
		if w.Tick()%10 == 0 {
			m.check(game.BeatRPC.Send(w, game.Beat{N: int32(w.Tick())}, e.Owner()))
		}
	}
}

func (m *match) check(err error) { m.err = errors.Join(m.err, err) }

// frame runs one of the server's ticks and one of the client's frames, and returns what the client received.
func (m *match) frame(mayLose bool) (arrived packets) {
	m.server.Tick()
	stream, err := m.conn.Receive()
	m.check(err)
	arrived.Stream = bytes.Clone(stream)
	for datagram := m.conn.ReceiveDatagram(); datagram != nil; datagram = m.conn.ReceiveDatagram() {
		m.datagrams++
		if !mayLose || m.datagrams%lossPeriod != 0 {
			arrived.Datagrams = append(arrived.Datagrams, bytes.Clone(datagram))
		}
	}

	m.player.frame(arrived)
	m.upward = append(m.upward, m.player.conn.sent)
	m.player.conn.sent = packets{}
	due := m.upward[0]
	m.upward = m.upward[1:]
	if !m.conn.Write(due.Stream) {
		m.check(errors.New("the server has stopped reading"))
	}
	for _, datagram := range due.Datagrams {
		m.conn.SendDatagram(datagram)
	}
	return arrived
}
