package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestTheSimulatedMatchMeetsItsTargets(t *testing.T) {
	const ms = time.Millisecond
	for name, test := range map[string]struct {
		options
		// met reports whether the figures meet the targets.
		met func(figures) bool
	}{
		"steady": {
			met: func(f figures) bool { return f.Down <= 2000 && f.Up <= 1200 && f.Shots >= 200 && f.Agreed >= 0.99 },
		},
		"rough": {
			options: options{Jitter: 30 * ms, Loss: 5},
			met:     func(f figures) bool { return f.Shots >= 200 && f.Agreed >= 0.95 },
		},
		"idle": {
			options: options{Idle: true},
			met:     func(f figures) bool { return f.Down > 0 && f.Down <= 250 && f.Rollbacks == 0 },
		},
		"no rewind": {
			options: options{NoRewind: true},
			met:     func(f figures) bool { return f.Shots >= 200 && f.Agreed < 0.5 },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test.Simulate = 120 * time.Second
			test.Bots = 5
			test.RTT = 150 * ms
			test.Seed = 1
			if got, err := simulate(test.options); err != nil || !test.met(got) {
				t.Errorf("%+v, %v", got, err)
			}
		})
	}
}

// sliderMax returns the top of the range of one of the page's sliders.
func sliderMax(t *testing.T, id string) int {
	t.Helper()
	html, err := page.ReadFile("page/index.html")
	must(t, err)
	found := regexp.MustCompile(`id="` + id + `"[^>]*max="(\d+)"`).FindSubmatch(html)
	if found == nil {
		t.Fatalf("the page has no slider called %s", id)
	}
	top, err := strconv.Atoi(string(found[1]))
	must(t, err)
	return top
}

func TestShotsLandAcrossTheRangeOfTheSliders(t *testing.T) {
	mostLag := time.Duration(sliderMax(t, "lag")) * time.Millisecond
	mostLoss := float64(sliderMax(t, "loss"))
	// leastAgreed maps a loss to the share of shots that must agree. The share falls as the loss rises,
	// because a shot never reaches the server if every packet that carries its command is lost.
	leastAgreed := map[float64]float64{0: 0.97, mostLoss / 2: 0.95, mostLoss: 0.9}
	// The longer the lag, the more shots are already on their way when their target loses its hull.
	const leastDamaging = 0.65
	for _, lag := range []time.Duration{0, mostLag / 2, mostLag} {
		for loss, want := range leastAgreed {
			t.Run(fmt.Sprintf("%v and %v%%", lag, loss), func(t *testing.T) {
				t.Parallel()
				// The sliders add to the lag and the jitter of a real network.
				got, err := simulate(options{
					Simulate: time.Minute,
					Bots:     5,
					Seed:     1,
					RTT:      30*time.Millisecond + lag,
					Jitter:   10 * time.Millisecond,
					Loss:     loss,
				})
				tooFewLanded := got.Shots < 150 || got.Agreed < want || got.Damaging < leastDamaging
				if err != nil || tooFewLanded || got.ShortenedRewinds > 0 {
					t.Errorf("%+v, %v; want at least %v agreed and %v damaging", got, err, want, leastDamaging)
				}
			})
		}
	}
}

func TestLagBeyondTheLongestRewindIsCounted(t *testing.T) {
	got, err := simulate(options{Simulate: 30 * time.Second, Bots: 2, Seed: 1, RTT: longestRewind})
	if err != nil || got.ShortenedRewinds == 0 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestASeedReplaysExactly(t *testing.T) {
	opts := options{Simulate: 10 * time.Second, Bots: 3, Seed: 7, RTT: 80 * time.Millisecond, Loss: 10}
	first, err := simulate(opts)
	must(t, err)
	if again, _ := simulate(opts); again != first {
		t.Errorf("%+v, and then %+v", first, again)
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, opts := range map[string]options{
		"--port":   {Port: -1},
		"--bots":   {Bots: 33},
		"negative": {RTT: -1},
		"--loss":   {Loss: 51},
		"one bot":  {Simulate: time.Second},
		"--idle":   {Idle: true},
	} {
		if err := opts.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", opts, err, want)
		}
	}
}
