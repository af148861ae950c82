package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/netgen-go/netgen/bench/typescript/game"
	"github.com/netgen-go/netgen/examples/replay/trace"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/memory"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// joinFrames is how many frames a client has to join in, before the scene begins.
	joinFrames = 30
	// lossyRoundTrip is the extra round trip of a lossy link, in ticks.
	lossyRoundTrip = 6
	// lossPeriod is how many datagrams a lossy link carries for each one that it loses.
	lossPeriod = 20
)

// recording is all that a client received in a scene. node/recording.ts reads it.
type recording struct {
	Name     string `json:"name"`
	Channel  string `json:"channel"`
	TickRate int    `json:"tickRate"`
	// Joining has the frames before the scene, and Frames has one for each of the scene's ticks.
	Joining []packets `json:"joining"`
	Frames  []packets `json:"frames"`
	// States holds what the client must have after each of the last frames. A lossy scene has only the very last.
	States [][]entityState `json:"states"`
}

// entityState is an entity's ID, x, y, z, yaw and pitch.
type entityState [6]float64

// recordAll records scenes, and writes the recordings to a file as JSON.
func recordAll(ctx context.Context, node scripts, scenes []scene, file string) error {
	var all []recording
	for _, s := range scenes {
		recorded, err := record(ctx, node, s)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		all = append(all, recorded)
	}
	text, err := json.Marshal(all)
	if err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o600)
}

// match is a scene that is being played.
type match struct {
	scene  scene
	server *server.Server
	client *puppet
	// conn is the client's end of the connection.
	conn   transport.Conn
	player world.Peer
	// entities holds the living entities, by their IDs in the trace.
	entities map[int64]world.Entity
	// upward holds the client's packets that are on their way, oldest first.
	upward []packets
	// datagrams counts the server's datagrams.
	datagrams int
	// err collects everything that has failed.
	err error
}

func record(ctx context.Context, node scripts, s scene) (recording, error) {
	r := recording{Name: s.name, Channel: s.cast.channel, TickRate: s.tickRate}
	m, err := startMatch(ctx, node, s)
	if err != nil {
		return r, err
	}
	// A scene of a whole number of snapshots then ends with a snapshot, because joinFrames is one too.
	for i := 0; i < joinFrames && m.err == nil; i++ {
		r.Joining = append(r.Joining, m.frame(false))
	}
	ticks := s.movement.Ticks
	for i := 0; i < len(ticks) && m.err == nil; i++ {
		isLast := i == len(ticks)-1
		m.pose(ticks[i])
		r.Frames = append(r.Frames, m.frame(s.isLossy && !isLast))
		if m.err == nil && (!s.isLossy || isLast) {
			r.States = append(r.States, m.state(ticks[i]))
		}
	}
	return r, errors.Join(m.err, m.client.stop(), m.server.Close())
}

func startMatch(ctx context.Context, node scripts, s scene) (m *match, err error) {
	m = &match{scene: s, entities: map[int64]world.Entity{}}
	if s.isLossy {
		m.upward = make([]packets, lossyRoundTrip)
	}
	m.server, err = server.New(game.Protocol, server.Config{
		TickRate: s.tickRate, SnapshotRate: snapshotRate, Budget: 1 << 24, Step: game.Step, OnError: m.check,
		OnJoin: func(_ *world.World, player world.Peer) error {
			m.player = player
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	m.client, err = startPuppet(ctx, node, s.cast.channel, s.tickRate)
	if err != nil {
		return nil, errors.Join(err, m.server.Close())
	}
	listener := new(memory.Listener)
	m.server.Listen(listener)
	m.conn = listener.Dial()
	return m, nil
}

func (m *match) check(err error) { m.err = errors.Join(m.err, err) }

// pose spawns, moves and despawns entities to match one tick of the trace.
func (m *match) pose(rows []trace.Row) {
	absent := maps.Clone(m.entities)
	for _, row := range rows {
		delete(absent, row.ID)
		if e, ok := m.entities[row.ID]; ok {
			m.scene.cast.move(e, row)
			continue
		}
		e, err := m.scene.cast.spawn(m.server.World(), m.player, row)
		m.check(err)
		m.entities[row.ID] = e
	}
	for _, id := range slices.Sorted(maps.Keys(absent)) {
		m.check(absent[id].Despawn())
		delete(m.entities, id)
	}
}

func (m *match) state(rows []trace.Row) []entityState {
	state := make([]entityState, len(rows))
	for i, row := range rows {
		e := m.entities[row.ID]
		pos := m.scene.cast.position(e)
		state[i] = entityState{float64(e.ID()), pos[0], pos[1], pos[2], row.Yaw, row.Pitch}
	}
	return state
}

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

	sent, err := m.client.frame(arrived)
	m.check(err)
	m.upward = append(m.upward, sent)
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
