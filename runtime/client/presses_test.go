package client_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/memory"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// expectHonks lets the last presses arrive, and checks that both ends have seen each press once.
func expectHonks(t *testing.T, r *road, d *driver, presses int32) {
	t.Helper()
	r.Net.SetLink(d.Client, SteadyLink())
	r.frames(d, 240)
	Expect(t, "presses on the server", edges.CarChannel.Get(d.car).Honks, presses)
	Expect(t, "presses on the client", d.honks, presses)
	Expect(t, "presses in the client's state", d.sees(d.car).Honks, presses)
}

func TestATapInEveryFrameArrivesOnceAtAnyFrameRate(t *testing.T) {
	for _, fps := range []int{10, 12, 15, 20, 24, 30} {
		for name, link := range map[string]nettest.Link{"steady": SteadyLink(), "rough": RoughLink()} {
			t.Run(fmt.Sprint(fps, name), func(t *testing.T) {
				r := newRoad(t, server.Config{})
				d := r.join(link, client.Config{})
				r.Net.Pause(d.Client, true)
				var presses int32
				for frame := range 15 * fps {
					// Above 20 frames a second, a frame can have one tick, which leaves none to release the button.
					if frame > 0 && (fps <= 20 || frame%2 == 0) {
						d.tapped = true
						presses++
					}
					r.frame(d, time.Second/time.Duration(fps))
				}
				expectHonks(t, r, d, presses)
			})
		}
	}
}

func TestATapDuringAHitchIsNeverTakenBack(t *testing.T) {
	for _, hitch := range []time.Duration{33, 50, 100, 200, 260, 600, 3000} {
		t.Run(fmt.Sprint(hitch*time.Millisecond), func(t *testing.T) {
			r := newRoad(t, server.Config{})
			d := r.join(SteadyLink(), client.Config{})
			r.Net.Pause(d.Client, true)
			for presses := range int32(10) {
				r.frames(d, 300)
				d.tapped = true
				r.frame(d, hitch*time.Millisecond+time.Duration(presses)*time.Millisecond)
				for range 30 {
					Expect(t, "predicted presses", d.sees(d.car).Honks, presses+1)
					r.frames(d, 1)
				}
			}
			expectHonks(t, r, d, 10)
		})
	}
}

func TestAButtonHeldAcrossAHitchIsPressedOnce(t *testing.T) {
	r := newRoad(t, server.Config{})
	d := r.join(SteadyLink(), client.Config{})
	r.Net.Pause(d.Client, true)
	d.wheel.Horn = true
	for _, hitch := range []time.Duration{100, 300, 1000, 5000} {
		r.frames(d, 60)
		r.frame(d, hitch*time.Millisecond)
	}
	expectHonks(t, r, d, 1)
}

func TestATapThatAnInputDelayHoldsBackSurvivesAHitch(t *testing.T) {
	for _, delay := range []int{3, 30} {
		r := newRoad(t, server.Config{})
		d := r.join(SteadyLink(), client.Config{InputDelay: delay})
		r.Net.Pause(d.Client, true)
		hitches := []time.Duration{100, 300, 400, 700, 3000}
		for _, hitch := range hitches {
			r.frames(d, 300)
			d.tapped = true
			r.frames(d, 2)
			r.frame(d, hitch*time.Millisecond)
		}
		expectHonks(t, r, d, int32(len(hitches)))
	}
}

func TestEachBitOfAMaskIsPressedThoughItsPacketsAreLost(t *testing.T) {
	for _, masks := range [][]int16{{1, 1, 2, 2}, {2, 2, 1, 1}, {1, 3, 2}, {1, 2, 3}} {
		r := newRoad(t, server.Config{})
		var pressed [2]int
		r.extra = func(w *world.World) {
			for car := range edges.WheelCommand.Each(w) {
				for bit := range pressed {
					isDown := func(wheel *edges.Wheel) bool { return wheel.Aim>>bit&1 == 1 }
					pressed[bit] += int(wire.Bit(w.IsServer() && edges.WheelCommand.Pressed(car, isDown)))
				}
			}
		}
		d := r.join(SteadyLink(), client.Config{})
		r.Net.Pause(d.Client, true)
		r.Net.SetLink(d.Client, nettest.Link{Delay: SteadyLink().Delay, CutUp: true})
		var want [2]int
		for _, mask := range append(masks, 0, 0, 0, 0) {
			for bit := range want {
				want[bit] += int(mask &^ d.wheel.Aim >> bit & 1)
			}
			d.wheel.Aim = mask
			r.frames(d, 2)
		}
		expectHonks(t, r, d, 0)
		Expect(t, fmt.Sprint("the presses in ", masks), pressed, want)
	}
}

func TestAPressIsNotRunAgainWhenTheCarIsTakenAndGivenBack(t *testing.T) {
	r := newRoad(t, server.Config{})
	d := r.join(SteadyLink(), client.Config{})
	r.Net.Pause(d.Client, true)
	// The client does not hear that its press has arrived, and so keeps repeating it.
	r.Net.SetLink(d.Client, nettest.Link{Delay: SteadyLink().Delay, CutDown: true})
	d.tapped = true
	r.frames(d, 20)
	r.Must(d.car.SetOwner(world.Server))
	r.frames(d, 2)
	r.Must(d.car.SetOwner(PeerOf(d.Client)))
	r.frames(d, 20)
	expectHonks(t, r, d, 1)
}

// disturbances returns the ways in which a press can be held up, other than by the client's own frames.
func disturbances(r *road, d *driver) map[string]func(on bool) {
	setLink := func(link nettest.Link) func(bool) {
		return func(on bool) {
			if on {
				r.Net.SetLink(d.Client, link)
			} else {
				r.Net.SetLink(d.Client, SteadyLink())
			}
		}
	}
	return map[string]func(bool){
		"an outage":           setLink(nettest.Link{CutUp: true, CutDown: true}),
		"an outage going up":  setLink(nettest.Link{Delay: SteadyLink().Delay, CutUp: true}),
		"a jump in the delay": setLink(nettest.Link{Delay: 500 * time.Millisecond}),
		"heavy loss":          setLink(nettest.Link{Delay: SteadyLink().Delay, Loss: 0.7}),
	}
}

func TestTapsSurviveABadNetworkWhileTheAimKeepsMoving(t *testing.T) {
	for name := range disturbances(nil, nil) {
		t.Run(name, func(t *testing.T) {
			r := newRoad(t, server.Config{})
			d := r.join(SteadyLink(), client.Config{})
			r.Net.Pause(d.Client, true)
			random := rand.New(rand.NewPCG(1, 1))
			var presses int32
			for frame := range 3000 {
				// One second in every ten is disturbed.
				disturbances(r, d)[name](frame%600 < 60)
				d.wheel.Aim = int16(random.IntN(1000))
				if frame%9 == 0 {
					d.tapped = true
					presses++
				}
				r.frames(d, 1)
			}
			expectHonks(t, r, d, presses)
		})
	}
}

func TestTapsSurviveAStallOfTheServer(t *testing.T) {
	for _, stall := range []int{10, 30, 60, 110} {
		t.Run(fmt.Sprint(stall), func(t *testing.T) {
			var presses, onServer int32
			tapped := false
			s, err := server.New(edges.Protocol, server.Config{Step: edges.Drive})
			Expect(t, "the server's error", err, nil)
			c, err := client.New(edges.Protocol, client.Config{Input: func(w *world.World) {
				for e := range edges.WheelCommand.Each(w) {
					Expect(t, "the command's error", edges.WheelCommand.Set(e, edges.Wheel{Horn: tapped}), nil)
					presses += int32(wire.Bit(tapped))
				}
				tapped = false
			}})
			Expect(t, "the client's error", err, nil)
			listener := &memory.Listener{}
			s.Listen(listener)
			c.Connect(listener)

			now := time.Unix(1e9, 0)
			for frame := range 1500 {
				now = now.Add(oneTick)
				if frame == 60 {
					player := c.World().Local()
					_, err := s.World().Spawn(player, edges.CarChannel.With(edges.Car{}), edges.WheelCommand.Attach())
					Expect(t, "the spawn's error", err, nil)
				}
				if frame%400 < 400-stall {
					s.Update(now)
				}
				tapped = tapped || frame%10 == 0 && frame < 1300
				c.Update(now)
			}
			for _, car := range edges.CarChannel.All(s.World()) {
				onServer = car.Honks
			}
			if onServer != presses || presses < 100 {
				t.Errorf("the server saw %d of %d presses", onServer, presses)
			}
		})
	}
}

func TestALowFrameRateGainsAndLosesNoSpeed(t *testing.T) {
	for _, fps := range []int{5, 10, 13, 25, 60, 144} {
		r := newRoad(t, server.Config{})
		d := r.join(SteadyLink(), client.Config{})
		r.Net.Pause(d.Client, true)
		d.wheel.Throttle = 1
		play := func(seconds int) {
			for range seconds * fps {
				r.frame(d, time.Second/time.Duration(fps))
			}
		}
		play(6)
		tick, inputs, rollbacks := r.World.Tick(), d.inputs, d.Stats().Rollbacks
		onServer, onClient := edges.CarChannel.Get(d.car).X, d.sees(d.car).X
		play(20)
		ticks := float32(r.World.Tick() - tick)
		what := fmt.Sprintf("at %d frames a second, ", fps)
		Expect(t, what+"the server's distance", edges.CarChannel.Get(d.car).X-onServer, ticks*edges.CarStride)
		ExpectNear(t, what+"the client's distance", d.sees(d.car).X-onClient, ticks*edges.CarStride, 2*edges.CarStride)
		Expect(t, what+"the rollbacks", d.Stats().Rollbacks, rollbacks)
		if fps >= 10 {
			ExpectNear(t, what+"the calls of Input", float32(d.inputs-inputs), ticks, 2)
		}
	}
}

func TestAButtonThatTogglesOnEveryTickDoesNotKeepTheServerBehind(t *testing.T) {
	r := newRoad(t, server.Config{})
	d := r.join(SteadyLink(), client.Config{})
	r.Net.Pause(d.Client, true)
	toggle := func(frames int) {
		for range frames {
			d.wheel.Horn = d.inputs%2 == 0
			r.frames(d, 1)
		}
	}
	r.Net.SetLink(d.Client, nettest.Link{CutUp: true})
	toggle(20)
	r.Net.SetLink(d.Client, SteadyLink())
	toggle(600)
	before := d.Stats().Rollbacks
	toggle(120)
	Expect(t, "rollbacks long after the outage", d.Stats().Rollbacks, before)
}

func TestAnInputDelayHoldsCommandsBackAndPredictsLess(t *testing.T) {
	// lead returns how far ahead of the newest snapshot a driver predicts, and how many ticks a press takes to show.
	lead := func(link nettest.Link, delay int) (ahead, response int) {
		r := newRoad(t, server.Config{})
		d := r.join(link, client.Config{InputDelay: delay})
		r.Net.Pause(d.Client, true)
		r.frames(d, 600)
		d.tapped = true
		d.wheel.Throttle = 1
		for before := d.inputs; d.honks == 0; response = d.inputs - before - 1 {
			r.frames(d, 1)
		}
		for range 60 {
			r.frames(d, 1)
			ahead = max(ahead, d.Stats().Unacknowledged)
		}
		Expect(t, "rollbacks", d.Stats().Rollbacks, 0)

		// A mistake must still be put right.
		edges.CarChannel.Get(d.car).Honks = 7
		r.frames(d, 60)
		Expect(t, "the corrected value", d.sees(d.car).Honks, 7)
		return ahead, response
	}
	plain, response := lead(SteadyLink(), 0)
	Expect(t, "the response with no delay", response, 0)
	delayed, response := lead(SteadyLink(), 4)
	Expect(t, "the response", response, 4)
	Expect(t, "the ticks that are predicted", delayed, plain-4)
	_, response = lead(nettest.Link{}, 20)
	Expect(t, "the response on a link that is faster than the delay", response, 20)

	for _, delay := range []int{-1, 31} {
		if _, err := client.New(edges.Protocol, client.Config{InputDelay: delay}); err == nil {
			t.Errorf("an InputDelay of %d was accepted", delay)
		}
	}
}
