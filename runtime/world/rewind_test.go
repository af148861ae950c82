package world_test

import (
	"errors"
	"maps"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestRewindReachesAnEntityThatHasJustLeftView(t *testing.T) {
	track := &Track{}
	track.Start(t, server.Config{Interest: InterestWithin90()}, SteadyLink(), track.Simulate)
	track.Spawn(PeerOf(track.Client), BodyAt(0))
	target := track.Spawn(world.Server, PoseChannel.With(Pose{X: 10}))
	track.Net.Advance(time.Second)
	PoseChannel.Get(target).X = 500
	target.Teleport()
	track.Net.Advance(2 * SnapshotInterval)
	track.World.Rewind(track.Runner, func() { Expect(t, "where the player saw it", PoseChannel.Get(target).X, 10) })
}

func TestRewindShowsWhatThePlayerSaw(t *testing.T) {
	for name, test := range map[string]struct {
		delay time.Duration
		// limit is the server's MaxRewind.
		limit time.Duration
		// behind is how many ticks Rewind must move the target back. -1 means to where the player saw the target.
		behind float32
	}{
		"near": {delay: 75 * time.Millisecond, behind: -1},
		"far":  {delay: 400 * time.Millisecond, behind: 24},
		"off":  {delay: 75 * time.Millisecond, limit: -1},
	} {
		t.Run(name, func(t *testing.T) {
			m := NewMatch(t, server.Config{MaxRewind: test.limit})
			host, _ := m.Server.Local("")
			target := m.Spawn(world.Server, PoseChannel.With(Pose{}))
			saw := map[world.Tick]float32{}
			var c *client.Client
			c = m.Dial(nettest.Link{Delay: test.delay}, client.Config{Input: func(w *world.World) {
				for e := range PadCommand.Each(w) {
					m.Must(PadCommand.Set(e, Pad{}))
					if pose := PoseChannel.View(CopyOn(c, target)); pose != nil {
						saw[w.Tick()] = pose.X
						newest := PoseChannel.Get(CopyOn(c, target)).X
						w.Rewind(e, func() {
							Expect(t, "on the client", PoseChannel.Get(CopyOn(c, target)).X, saw[w.Tick()])
						})
						Expect(t, "on the client afterwards", PoseChannel.Get(CopyOn(c, target)).X, newest)
					}
				}
			}})
			m.Await(c, client.Connected)
			shooter := m.Spawn(PeerOf(c), PadCommand.Attach(), RunnerChannel.With(Runner{}))
			local := m.Spawn(host, PadCommand.Attach())
			move := func() {
				PoseChannel.Get(target).X = float32(m.World.Tick())
				RunnerChannel.Get(shooter).X = float32(m.World.Tick())
			}
			m.Step = move
			m.Net.Advance(8 * time.Second)
			m.Step = func() {
				move()
				now := float32(m.World.Tick())
				want := now - test.behind
				if test.behind < 0 {
					want = saw[m.World.Tick()]
				}
				m.World.Rewind(local, func() { Expect(t, "for the host", PoseChannel.Get(target).X, now) })
				defer func() {
					Expect(t, "the panic", recover(), "inside")
					Expect(t, "afterwards", PoseChannel.Get(target).X, now)
				}()
				m.World.Rewind(shooter, func() {
					ExpectNear(t, "the target", PoseChannel.Get(target).X, want, 0.04)
					Expect(t, "what the player predicts", RunnerChannel.Get(shooter).X, now)
					panic("inside")
				})
			}
			m.Net.Advance(time.Second)
			if name != "far" {
				Expect(t, "rewinds cut short", m.Server.Stats().ShortenedRewinds, 0)
				return
			}
			Expect(t, "rewinds cut short", m.Server.Stats().ShortenedRewinds, 60)
			reports := m.TakeReports()
			Expect(t, "reports", len(reports), 1)
			ExpectError(t, "the report", errors.Join(reports...), server.ErrShortenedRewind)
		})
	}
}

func TestBothEndsRewindAlikeForAnyOfAPlayersEntities(t *testing.T) {
	// sight is what one end finds inside Rewind: the number of Poses, and the position of the drifter.
	type sight struct {
		poses int
		drift float32
	}
	saw := map[world.Tick]sight{}
	compared := 0
	var gun, drifter world.Entity
	track := &Track{}
	track.Start(t, server.Config{}, SteadyLink(), func(w *world.World) {
		viewer, _ := w.Find(gun.ID())
		target, _ := w.Find(drifter.ID())
		if !viewer.Alive() || !target.Alive() {
			return
		}
		var got sight
		w.Rewind(viewer, func() {
			got.poses = len(maps.Collect(PoseChannel.All(w)))
			got.drift = DriftChannel.Get(target).X
		})
		if !w.IsServer() {
			saw[w.Tick()] = got
			return
		}
		DriftChannel.Get(target).X += 0.01
		if w.Tick()%20 == 0 {
			track.Spawn(world.Server, PoseChannel.With(Pose{}))
		}
		if want, ok := saw[w.Tick()]; ok && len(saw) > 60 && want.poses == got.poses {
			compared++
			ExpectNear(t, "a channel with an interval", got.drift, want.drift, 0.002)
		}
	})
	gun = track.Spawn(PeerOf(track.Client))
	drifter = track.Spawn(world.Server, DriftChannel.With(Drift{}))
	track.Net.Advance(6 * time.Second)
	// A player's lag is rounded, so the two ends may disagree on the tick in which an entity appears.
	if compared < 270 {
		t.Errorf("they saw the same entities in only %d ticks", compared)
	}
}
