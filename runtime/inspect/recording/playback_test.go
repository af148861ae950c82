package recording_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/inspect/recording"
	v0 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v0"
	v2 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v2"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAPlaybackHasWhatTheClientHadAtEveryTick(t *testing.T) {
	for seed := range uint64(2) {
		m := newMatch(t, seed, nettest.Link{Delay: 20 * ms})
		m.play(25 * time.Second)
		s := startPlayback(t, m.end())
		played := s.toEnd(t)
		for tick, scene := range m.worlds {
			same(t, "the scene", played[tick], scene)
		}
		same(t, "the RPCs", s.tells, m.tells)
		if len(m.worlds) < 490 || len(m.tells) < 40 {
			t.Fatalf("only %d ticks and %d RPCs were compared", len(m.worlds), len(m.tells))
		}
	}
}

func TestARecordingOverARoughLinkEndsAsTheClientDid(t *testing.T) {
	for seed := range uint64(10) {
		m := newMatch(t, seed, roughLink())
		m.play(4 * time.Second)
		m.SetLink(m.client, nettest.Link{CutDown: true})
		m.play(2 * time.Second)
		m.SetLink(m.client, roughLink())
		m.play(4 * time.Second)
		s := startPlayback(t, m.end())
		same(t, "the last scene", lastOf(s.toEnd(t)), m.describeWorld())
		same(t, "the RPCs", s.tells, m.tells)
	}
}

func TestSeekingArrivesWherePlayingDoes(t *testing.T) {
	m := newMatch(t, 1, roughLink())
	m.play(40 * time.Second)
	data := m.end()
	played := startPlayback(t, data)
	sought := startPlayback(t, data)
	length := open(t, data).Duration()
	worlds := map[time.Duration][]string{}
	for at := time.Duration(0); at < length; at += 730 * ms {
		must(t, played.Advance(at-played.Position()))
		worlds[at] = played.describeWorld()
	}
	for _, n := range rand.New(rand.NewPCG(1, 1)).Perm(len(worlds)) {
		at := time.Duration(n) * 730 * ms
		must(t, sought.SeekTo(at))
		same(t, "the position", sought.Position(), at)
		same(t, "the scene at "+at.String(), sought.describeWorld(), worlds[at])
	}
	must(t, sought.SeekTo(time.Hour))
	same(t, "the end", sought.describeWorld(), m.describeWorld())
	same(t, "past the end", errors.Is(sought.Advance(ms), io.EOF), true)
	must(t, sought.SeekTo(-time.Hour))
	same(t, "the start", sought.describeWorld(), worlds[0])
}

// countingReader counts the bytes that are read from a file.
type countingReader struct {
	io.ReaderAt
	bytes int
}

func (c *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.ReaderAt.ReadAt(p, offset)
	c.bytes += n
	return n, err
}

func TestSeekingReadsLittleOfALongRecording(t *testing.T) {
	m := newMatch(t, 1, nettest.Link{})
	m.Advance(2 * time.Minute)
	data := m.end()
	from := &countingReader{ReaderAt: bytes.NewReader(data)}
	file, err := recording.Open(from, int64(len(data)))
	must(t, err)
	play, err := file.Play(Protocol, new(viewer).config(t))
	must(t, err)
	from.bytes = 0
	must(t, play.SeekTo(100*time.Second))
	if from.bytes > len(data)/5 {
		t.Errorf("read %d bytes of %d", from.bytes, len(data))
	}
}

func TestARecordingGoesOnOverConnections(t *testing.T) {
	m := newMatch(t, 1, nettest.Link{})
	m.play(2 * time.Second)
	m.Drop(m.client)
	m.Advance(time.Minute)
	m.Join(m.client, nettest.Link{})
	m.play(2 * time.Second)
	data := m.end()
	played := startPlayback(t, data).toEnd(t)
	for tick, scene := range m.worlds {
		same(t, "the scene", played[tick], scene)
	}
	same(t, "connections", strings.Count(transcript(t, data), `"event":"connect"`), 2)
	same(t, "the length, without the gap", open(t, data).Duration().Round(time.Second), 4*time.Second)
}

func TestARecordingMayStartInTheMiddle(t *testing.T) {
	m := newMatch(t, 2, nettest.Link{})
	m.play(3 * time.Second)
	var late bytes.Buffer
	recorder, err := recording.Start(m.world, &late)
	must(t, err)
	m.play(time.Second)
	m.end()
	must(t, recorder.Close())
	same(t, "the entities", lastOf(startPlayback(t, late.Bytes()).toEnd(t))[1:], m.describeWorld()[1:])
}

// record runs a server of the served protocol with one client of the received protocol, and returns the client's
// recording.
func record(
	t *testing.T,
	length time.Duration,
	served, received *world.Protocol,
	config server.Config,
	player client.Config,
) []byte {
	t.Helper()
	config.OnError = func(err error) { t.Error(err) }
	s, err := server.New(served, config)
	must(t, err)
	player.OnError = config.OnError
	c, err := client.New(received, player)
	must(t, err)
	var file bytes.Buffer
	recorder, err := recording.Start(c.World(), &file)
	must(t, err)
	network := nettest.New(s, 1)
	network.Join(c, nettest.Link{Delay: 30 * ms})
	network.Advance(length)
	must(t, recorder.Close())
	return file.Bytes()
}

func TestAPlaybackIsDrawnSmoothlyAtAnySpeed(t *testing.T) {
	step := func(w *world.World) {
		for _, runner := range RunnerChannel.Simulated(w) {
			runner.X += 0.1
		}
		for _, pose := range PoseChannel.Simulated(w) {
			pose.X += 0.1
		}
	}
	join := func(w *world.World, player world.Peer) error {
		_, err := w.Spawn(player, RunnerChannel.With(Runner{}), PadCommand.Attach())
		_, other := w.Spawn(world.Server, PoseChannel.With(Pose{}))
		return errors.Join(err, other)
	}
	game := server.Config{Step: step, OnJoin: join}
	s := startPlayback(t, record(t, 3*time.Second, Protocol, Protocol, game, client.Config{Step: step}))
	drawn := func() []float32 {
		own, _ := RunnerChannel.OwnedBy(s.world, s.world.Local())
		other, _ := PoseChannel.OwnedBy(s.world, world.Server)
		if RunnerChannel.View(own) == nil || PoseChannel.View(other) == nil {
			t.Fatalf("at %v there is nothing to draw", s.Position())
		}
		return []float32{RunnerChannel.View(own).X, PoseChannel.View(other).X}
	}
	for _, frame := range []time.Duration{2 * ms, 16 * ms, 80 * ms} {
		must(t, s.SeekTo(time.Second))
		for range 20 {
			before := drawn()
			must(t, s.Advance(frame))
			for i, x := range drawn() {
				if speed := float64(x-before[i]) / frame.Seconds(); speed < 5 || speed > 7 {
					t.Fatalf("at %v, in frames of %v, entity %d moves at %.2f and not 6", s.Position(), frame, i, speed)
				}
			}
		}
	}
}

func TestAnOlderRecordingPlaysInANewerBuildAndNotTheReverse(t *testing.T) {
	newest := server.Config{OnJoin: func(w *world.World, player world.Peer) error {
		_, err := w.Spawn(
			player,
			v2.BodyChannel.With(v2.Body{Secret: 7, Y: 5}),
			v2.LookChannel.With(v2.Look{Name: "Ann", Hat: 2}),
			v2.AuraChannel.With(v2.Aura{}),
			v2.WalkCommand.Attach(),
		)
		return errors.Join(err, v2.WarnRPC.Send(w, v2.Warn{Level: 3}, player))
	}, Step: func(w *world.World) {
		for _, body := range v2.BodyChannel.All(w) {
			body.X = min(body.X+0.25, 10)
		}
	}}
	var warnings []v2.Warn
	older := open(t, record(t, 3*time.Second, v2.Protocol, v0.Protocol, newest, client.Config{}))
	play, err := older.Play(v2.Protocol, client.Config{Setup: func(w *world.World) error {
		v2.WarnRPC.Handle(w, func(_ world.Call, warn v2.Warn) { warnings = append(warnings, warn) })
		return nil
	}})
	must(t, err)
	same(t, "the end", errors.Is(play.Advance(time.Hour), io.EOF), true)
	e, body := v2.BodyChannel.OwnedBy(play.Client().World(), 1)
	same(t, "the body", body, &v2.Body{X: 10, Secret: 7})
	same(t, "the look", v2.LookChannel.Get(e), &v2.Look{Name: "Ann"})
	same(t, "the aura", v2.AuraChannel.Get(e), nil)
	same(t, "the warnings", warnings, []v2.Warn{{Level: 3}})

	newer := open(t, record(t, 3*time.Second, v2.Protocol, v2.Protocol, newest, client.Config{}))
	for _, other := range []*world.Protocol{v0.Protocol, Protocol} {
		_, err := newer.Play(other, client.Config{})
		if !errors.Is(err, protocol.LayoutMismatch) || !strings.Contains(err.Error(), "game 1.2") {
			t.Errorf("got %v", err)
		}
	}
}

func TestRequestsAndRepliesArePrintedAndARequestIsPlayed(t *testing.T) {
	var asked []int32
	answer := func(w *world.World) error {
		QuizRPC.Handle(w, func(_ world.Call, quiz Quiz) (Answer, error) {
			asked = append(asked, quiz.N)
			AskRPC.Call(w, Ask{N: 1})
			return Answer{N: 1}, nil
		})
		return nil
	}
	join := func(w *world.World, player world.Peer) error {
		AskRPC.Handle(w, func(world.Call, Ask) (Answer, error) { return Answer{N: 42}, nil })
		QuizRPC.CallPeer(w, player, Quiz{N: 5})
		return nil
	}
	data := record(t, 3*time.Second, Protocol, Protocol, server.Config{OnJoin: join}, client.Config{Setup: answer})
	for _, want := range []string{
		`"event":"rpc","name":"Quiz","value":{"N":5}`,
		`"event":"reply","name":"Ask","value":{"N":42}`,
	} {
		if text := transcript(t, data); !strings.Contains(text, want) {
			t.Errorf("%s is not in\n%s", want, text)
		}
	}
	play, err := open(t, data).Play(Protocol, client.Config{Setup: answer, OnError: func(err error) { t.Error(err) }})
	must(t, err)
	same(t, "the end", errors.Is(play.Advance(time.Hour), io.EOF), true)
	same(t, "asked live, and again", slices.Clone(asked), []int32{5, 5})
}
