package main

import (
	"strings"
	"testing"
	"time"
)

func TestTheSimulatedMatchMeetsItsTargets(t *testing.T) {
	const ms = time.Millisecond
	for name, test := range map[string]struct {
		options
		met func(figures) bool
	}{
		"steady":    {options{}, func(f figures) bool { return f.Down <= 2000 && f.Up <= 1200 && f.Shots >= 200 && f.Agreed >= 0.99 }},
		"rough":     {options{Jitter: 30 * ms, Loss: 5}, func(f figures) bool { return f.Shots >= 200 && f.Agreed >= 0.95 }},
		"idle":      {options{Idle: true}, func(f figures) bool { return f.Down > 0 && f.Down <= 250 && f.Rollbacks == 0 }},
		"no rewind": {options{NoRewind: true}, func(f figures) bool { return f.Shots >= 200 && f.Agreed < 0.5 }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test.Simulate, test.Bots, test.RTT, test.Seed = 120*time.Second, 5, 150*ms, 1
			if got, err := simulate(test.options); err != nil || !test.met(got) {
				t.Errorf("%+v, %v", got, err)
			}
		})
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
		"--port": {Port: -1}, "--bots": {Bots: 33}, "negative": {RTT: -1}, "--loss": {Loss: 51},
		"one bot": {Simulate: time.Second}, "--idle": {Idle: true},
	} {
		if err := opts.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", opts, err, want)
		}
	}
}
