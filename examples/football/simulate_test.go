package main

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/netgen-go/netgen/examples/football/game"
)

func TestAContestedBallLooksRightOnABadLink(t *testing.T) {
	var opts options
	_, err := kong.Must(&opts).Parse(strings.Fields("--simulate 60s --seed 1 --rtt 120ms --loss 5"))
	must(t, err)
	got, err := simulate(opts)
	must(t, err)
	t.Logf("%+v", got)
	targets := map[string]bool{
		"the ball is always predicted":             got.BallPredicted == 1,
		"the cars are always predicted":            got.CarsPredicted == 1,
		"there are at least 60 touches":            got.Touches >= 60,
		"there is a goal":                          got.Goals > 0,
		"the own car is corrected":                 got.OwnCorrections > 0,
		"own corrections are at most 0.25 m":       got.OwnCorrectionP95 <= 0.25,
		"drawn jumps are above 0 and up to 0.15 m": got.DrawnJumpP99 > 0 && got.DrawnJumpP99 <= 0.15,
		"a client gets at most 4,000 B/s":          got.Down <= 4000,
	}
	for target, isMet := range targets {
		if !isMet {
			t.Errorf("missed the target that %s", target)
		}
	}
}

func TestTheSameSeedGivesTheSameFigures(t *testing.T) {
	opts := options{Simulate: 2 * time.Second, Seed: 7, RTT: 60 * time.Millisecond, Loss: 5}
	first, err := simulate(opts)
	must(t, err)
	second, err := simulate(opts)
	must(t, err)
	if first != second {
		t.Errorf("the first run gave %+v, and the second %+v", first, second)
	}
}

func TestADrawnJumpIsTheMotionThatVelocityDoesNotExplain(t *testing.T) {
	before := game.Body{X: 1, VX: 10}
	for want, after := range map[float64]game.Body{
		0:   {X: 2.5, VX: 20},
		0.5: {X: 2.3, Y: 0.4, VX: 10},
		1:   {X: 1, VX: 10},
	} {
		if got := drawnJump(before, after, 100*time.Millisecond); math.Abs(got-want) > 1e-6 {
			t.Errorf("the jump to %+v is %v, want %v", after, got, want)
		}
	}
}

func TestAPercentileIsTheValueAtItsRank(t *testing.T) {
	distances := []float64{4, 1, 3, 2}
	for percent, want := range map[int]float64{25: 1, 50: 2, 51: 3, 99: 4} {
		if got := percentile(distances, percent); got != want {
			t.Errorf("percentile %d is %v, want %v", percent, got, want)
		}
	}
}

func TestBadFlagsAreRefused(t *testing.T) {
	for _, opts := range []options{{Port: -1}, {RTT: -1}, {Loss: math.NaN()}, {InputDelay: -1}, {Simulate: 1}} {
		if opts.Validate() == nil {
			t.Errorf("%+v was accepted", opts)
		}
	}
}
