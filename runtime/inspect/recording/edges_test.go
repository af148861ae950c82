package recording_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/inspect/recording"
	"github.com/netgen-go/netgen/runtime/internal/core"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// quietMatch starts a match whose server changes nothing by itself. It also returns the server's world, for the test to
// change.
func quietMatch(t *testing.T, link nettest.Link) (*match, *world.World) {
	m := startMatch(t, 1, link, func(*match, *world.World) {})
	m.Advance(time.Second)
	return m, m.server.World()
}

func TestLateMessagesLoseNoEntityThatLivedBriefly(t *testing.T) {
	m, w := quietMatch(t, nettest.Link{Delay: 150 * ms, Loss: 0.2})
	_, err := w.Spawn(world.Server, BodyChannel.With(Body{}))
	must(t, err)
	for n := range int32(150) {
		for _, body := range BodyChannel.All(w) {
			body.Pos.X++
		}
		shot, err := w.Spawn(world.Server)
		must(t, err)
		m.Advance(snapshotInterval)
		must(t, TellRPC.SendAbout(shot, Tell{N: n}))
		m.Advance(2 * snapshotInterval)
		must(t, shot.Despawn())
	}
	s := startPlayback(t, m.end())
	same(t, "the last scene", lastOf(s.toEnd(t)), m.describeWorld())
	same(t, "the RPCs", s.tells, m.tells)
	same(t, "how many", len(m.tells), 150)
}

func TestLogsThatOutgrowTheKeysCanStillBeSoughtThrough(t *testing.T) {
	const events = 700 // At 100 kB each, the events add up to more than one message can hold.
	log := world.NewLog(TerrainRPC, TellRPC)
	applied := int32(0)
	config := client.Config{Setup: func(w *world.World) error {
		return log.Follow(w, func(world.Entity, Terrain) { applied = 0 }, func(_ world.Entity, e Tell) {
			same(t, "the next event", e.N, applied)
			applied++
		})
	}}
	text := strings.Repeat("x", 100_000)
	sent := int32(0)
	step := func(w *world.World) {
		if w.Tick() > 200 && applied == sent && sent < events {
			if sent > 0 {
				must(t, log.Compact(w.Root(), Terrain{}))
			}
			for range 35 {
				must(t, log.Append(w.Root(), Tell{N: sent, Text: text}))
				sent++
			}
		}
	}
	game := server.Config{Budget: 1 << 30, TickRate: 1000, SnapshotRate: 1000, Step: step}
	data := record(t, 12*time.Second, Protocol, Protocol, game, config)
	same(t, "the events", applied, events)
	play, err := open(t, data).Play(Protocol, config)
	must(t, err)
	must(t, play.SeekTo(time.Hour))
	same(t, "the events after a seek", applied, events)
}

func TestAHandlerMaySeekAndASeekRunsNoMessage(t *testing.T) {
	m, w := quietMatch(t, nettest.Link{})
	must(t, TellRPC.Broadcast(w, Tell{}))
	m.Advance(3 * time.Second)
	var play *recording.Playback
	var heardAt []time.Duration
	play, err := open(t, m.end()).Play(Protocol, client.Config{Setup: func(w *world.World) error {
		TellRPC.Handle(w, func(world.Call, Tell) {
			heardAt = append(heardAt, play.Position())
			if len(heardAt) > 3 {
				t.Fatal("it loops")
			}
			must(t, play.SeekTo(0))
		})
		return nil
	}})
	must(t, err)
	for range 2 {
		must(t, play.Advance(2*time.Second))
	}
	same(t, "how often it was heard", len(heardAt), 2)
	must(t, play.SeekTo(heardAt[0]+100*ms))
	same(t, "and after a seek to just past it", len(heardAt), 2)
}

func TestWhatWasHeardLastIsWrittenWithoutClose(t *testing.T) {
	for name, end := range map[string]func(*match){
		"dropped": func(m *match) {
			m.Drop(m.client)
			m.Advance(snapshotInterval)
		},
		"silent": func(m *match) {
			m.SetLink(m.client, nettest.Link{CutDown: true})
			m.Advance(600 * ms)
		},
	} {
		m, w := quietMatch(t, nettest.Link{})
		must(t, TellRPC.Broadcast(w, Tell{Text: "a\u009b31m\x7f\u202e\x1bé"}))
		m.Advance(2 * snapshotInterval)
		end(m)
		if text := transcript(t, m.file.Bytes()); !strings.Contains(text, `"a\u009b31m\u007f\u202e\u001bé"`) {
			t.Errorf("%s: %q", name, text)
		}
	}
}

func TestTheLastMomentIsDrawn(t *testing.T) {
	m, w := quietMatch(t, nettest.Link{})
	e, err := w.Spawn(world.Server, PoseChannel.With(Pose{}))
	must(t, err)
	m.Advance(time.Second)
	must(t, e.Despawn())
	m.Advance(snapshotInterval + 20*ms)
	must(t, m.recorder.Close())
	s := startPlayback(t, m.file.Bytes())
	s.toEnd(t)
	same(t, "the end", errors.Is(s.Advance(time.Second), io.EOF), true)
	_, there := s.world.Find(e.ID())
	same(t, "it is there", there, false)
}

func TestAnEntityThatCameBackByAnotherZoneIsPlayed(t *testing.T) {
	m, w := quietMatch(t, nettest.Link{})
	e, err := w.Spawn(world.Server, ScoreChannel.With(Score{Points: 4}))
	must(t, err)
	m.Advance(time.Second)
	// The client first gets a close from one zone server, and then an open with an earlier snapshot from another.
	inner := core.WorldOf((*core.WorldHandle)(m.world))
	now := inner.Clock.Snapshot()
	inner.Taps.Closed(e.ID(), now+3)
	inner.Taps.Opened(inner.Entities.Find(e.ID()), now, false)
	m.Advance(time.Second)
	same(t, "the last scene", lastOf(startPlayback(t, m.end()).toEnd(t)), m.describeWorld())
}

// panickingWriter discards what is written, and panics once broken is set.
type panickingWriter struct{ broken bool }

func (f *panickingWriter) Write(p []byte) (int, error) {
	if f.broken {
		panic("the disk is on fire")
	}
	return len(p), nil
}

func TestAWriterThatPanicsStopsTheRecordingAndNotTheGame(t *testing.T) {
	m := newMatch(t, 1, nettest.Link{})
	var reports []error
	c := reportingTo(t, &reports)
	var disk panickingWriter
	recorder, err := recording.Start(c.World(), &disk)
	must(t, err)
	m.Join(c, nettest.Link{})
	m.Advance(time.Second)
	disk.broken = true
	m.Advance(2 * time.Second)
	must(t, m.Settle())
	reportedOnce := len(reports) == 1 && strings.Contains(reports[0].Error(), "panickingWriter")
	closeErr := recorder.Close()
	if !reportedOnce || closeErr == nil || c.State() != client.Connected {
		t.Errorf("the client is %v, and reported %v", c.State(), reports)
	}
}

func TestMisuseIsRefusedAtTheCall(t *testing.T) {
	m, w := quietMatch(t, nettest.Link{})
	must(t, TellRPC.Broadcast(w, Tell{}))
	m.Advance(time.Second)
	file := open(t, m.end())
	_, noWorld := recording.Start(nil, io.Discard)
	_, noWriter := recording.Start(m.world, nil)
	_, noReader := recording.Open(nil, 100)
	_, noProtocol := file.Play(nil, client.Config{})
	for i, err := range []error{
		noWorld,
		noWriter,
		noReader,
		noProtocol,
		file.WriteJSON(nil),
		file.WriteBandwidth(nil),
	} {
		if err == nil || !strings.Contains(err.Error(), "is nil") {
			t.Errorf("call %d: %v", i, err)
		}
	}

	play, err := file.Play(Protocol, client.Config{})
	must(t, err)
	var nested error
	TellRPC.Handle(play.Client().World(), func(world.Call, Tell) { nested = play.Advance(time.Second) })
	same(t, "the end", errors.Is(play.Advance(time.Hour), io.EOF), true)
	if nested == nil || !strings.Contains(nested.Error(), "handler") {
		t.Errorf("Advance from a handler: %v", nested)
	}
}
