package recording_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/inspect/recording"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	ms = time.Millisecond
	// snapshotInterval is the time between two snapshots at the server's default rates.
	snapshotInterval = 50 * ms
)

// roughLink returns a link that delays, loses, duplicates and reorders packets.
func roughLink() nettest.Link {
	return nettest.Link{Delay: 40 * ms, Jitter: 30 * ms, Loss: 0.2, Duplicate: 0.1, Reorder: 0.1}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// viewer collects what a client's game observes, so that a live client can be compared with a playback.
type viewer struct {
	world *world.World
	// tells holds the number in each Tell RPC, in order of arrival.
	tells []int32
	// logHashes holds, for each entity, a hash of the entries in its retained log.
	logHashes map[world.ID]uint32
}

func (v *viewer) config(t testing.TB) client.Config {
	return client.Config{OnError: func(err error) { t.Error(err) }, Setup: func(w *world.World) error {
		v.world = w
		v.logHashes = map[world.ID]uint32{}
		TellRPC.Handle(w, func(_ world.Call, tell Tell) { v.tells = append(v.tells, tell.N) })
		return world.NewLog(TerrainRPC, DigRPC).Follow(w,
			func(e world.Entity, base Terrain) { v.logHashes[e.ID()] = base.Sum },
			func(e world.Entity, dig Dig) { v.logHashes[e.ID()] = 31*v.logHashes[e.ID()] + dig.Depth })
	}}
}

// describeWorld returns the world as comparable text. The first line has the players and the hash of the root's log,
// and each other line has one entity.
func (v *viewer) describeWorld() []string {
	lines := []string{fmt.Sprint(v.world.Local(), slices.Collect(v.world.Peers()), v.logHashes[v.world.Root().ID()])}
	for e := range v.world.Entities() {
		lines = append(lines, fmt.Sprint(
			e.ID(), e.Owner(), e.Prefab(), e.Parent().ID(),
			BodyChannel.Get(e), ScoreChannel.Get(e), BagChannel.Get(e), CursorChannel.Get(e),
		))
	}
	return lines
}

// match is a simulated game with one client, which records what it receives.
type match struct {
	*nettest.Net
	viewer
	t        testing.TB
	server   *server.Server
	client   *client.Client
	recorder *recording.Recorder
	file     bytes.Buffer
	random   *rand.Rand
	// sent counts the Tell RPCs that the server has broadcast.
	sent int32
	// worlds holds the client's describeWorld at each tick that the client reached.
	worlds map[world.Tick][]string
}

// newMatch starts a match in which the server makes random changes.
func newMatch(t testing.TB, seed uint64, link nettest.Link) *match {
	return startMatch(t, seed, link, (*match).step)
}

// startMatch starts a match whose server runs step, and waits until the recording client has connected.
func startMatch(t testing.TB, seed uint64, link nettest.Link, step func(*match, *world.World)) *match {
	m := &match{t: t, random: rand.New(rand.NewPCG(seed, 9)), worlds: map[world.Tick][]string{}}
	var err error
	m.server, err = server.New(Protocol, server.Config{
		Step:    func(w *world.World) { step(m, w) },
		OnError: func(err error) { t.Error(err) },
	})
	must(t, err)
	m.Net = nettest.New(m.server, seed)
	m.client, err = client.New(Protocol, m.config(t))
	must(t, err)
	m.recorder, err = recording.Start(m.client.World(), &m.file)
	must(t, err)
	m.Join(m.client, link)
	must(t, m.Until(time.Minute, func() bool { return m.client.State() == client.Connected }))
	return m
}

// step moves every body, and sometimes makes one random change to the world.
func (m *match) step(w *world.World) {
	r := m.random
	log := world.NewLog(TerrainRPC, DigRPC)
	owners := append(slices.Collect(w.Peers()), world.Server)
	all := slices.Collect(w.Entities())
	for _, body := range BodyChannel.All(w) {
		body.Pos.X = float32(int(body.Pos.X*100+3)%90000) / 100
	}
	e := all[r.IntN(len(all))]
	switch r.IntN(40) {
	case 0, 1:
		crate := world.NewPrefab("crate", BodyChannel.With(Body{Yaw: 90}), CursorChannel.With(Cursor{X: 2}))
		_, err := crate.Spawn(w, owners[r.IntN(len(owners))])
		must(m.t, err)
	case 2, 12, 13:
		if len(all) > 12 && e != w.Root() {
			must(m.t, e.Despawn())
		}
	case 3, 4:
		must(m.t, ScoreChannel.Set(e, Score{Points: r.Int64(), Secret: r.Uint64()}))
	case 5:
		must(m.t, BagChannel.Set(e, Bag{Items: []int32{r.Int32(), 2}, Notes: "mine"}))
	case 6:
		must(m.t, ScoreChannel.Remove(e))
	case 7:
		if e != w.Root() {
			must(m.t, e.SetOwner(owners[r.IntN(len(owners))]))
		}
	case 8, 9:
		m.sent++
		must(m.t, TellRPC.Broadcast(w, Tell{N: m.sent, Text: "<b>hello</b>"}))
	case 10:
		must(m.t, log.Append(w.Root(), Dig{Depth: r.Uint32()}))
	case 11:
		e.Teleport()
	case 14, 15:
		err := e.SetParent(all[r.IntN(len(all))])
		if !errors.Is(err, world.ErrCycle) && !errors.Is(err, world.ErrRoot) {
			must(m.t, err)
		}
	case 16, 17, 18:
		for _, bag := range BagChannel.All(w) {
			bag.Items = slices.Insert(bag.Items, r.IntN(len(bag.Items)), r.Int32())
		}
	}
}

// play runs the match for d. A second player joins at the start and drops out halfway.
func (m *match) play(d time.Duration) {
	other, err := client.New(Protocol, new(viewer).config(m.t))
	must(m.t, err)
	m.Join(other, nettest.Link{})
	for passed := time.Duration(0); passed < d; passed += 10 * ms {
		if passed == d/2 {
			m.Drop(other)
		}
		m.Advance(10 * ms)
		if m.client.State() == client.Connected {
			m.worlds[m.world.Tick()] = m.describeWorld()
		}
	}
}

// end lets the client catch up with the server, closes the recorder and returns the recording.
func (m *match) end() []byte {
	must(m.t, m.Settle())
	m.worlds[m.world.Tick()] = m.describeWorld()
	must(m.t, m.recorder.Close())
	return m.file.Bytes()
}

func open(t testing.TB, data []byte) *recording.File {
	t.Helper()
	file, err := recording.Open(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	return file
}

// testPlayback is a playback together with what its client has observed.
type testPlayback struct {
	*recording.Playback
	viewer
}

func startPlayback(t testing.TB, data []byte) *testPlayback {
	t.Helper()
	s := &testPlayback{}
	var err error
	s.Playback, err = open(t, data).Play(Protocol, s.config(t))
	must(t, err)
	return s
}

// toEnd plays the rest of the recording, and returns the client's describeWorld at each tick.
func (s *testPlayback) toEnd(t testing.TB) map[world.Tick][]string {
	t.Helper()
	worlds := map[world.Tick][]string{}
	for err := error(nil); !errors.Is(err, io.EOF); err = s.Advance(10 * ms) {
		must(t, err)
		worlds[s.world.Tick()] = s.describeWorld()
	}
	worlds[s.world.Tick()] = s.describeWorld()
	return worlds
}

// lastOf returns the description at the highest tick.
func lastOf(worlds map[world.Tick][]string) []string {
	return worlds[slices.Max(slices.Collect(maps.Keys(worlds)))]
}

func transcript(t testing.TB, data []byte) string {
	t.Helper()
	var text strings.Builder
	must(t, open(t, data).WriteJSON(&text))
	return text.String()
}
