package main

import (
	"strings"
	"testing"
)

func TestHonestPlayersWinAndTheCheatIsKicked(t *testing.T) {
	for seed := range uint64(5) {
		var log strings.Builder
		got, err := simulate(options{Seed: seed, Loss: 10}, &log)
		if want := (summary{Victory: true, Score: 480, Kicked: 1}); err != nil || got != want || !strings.Contains(log.String(), "faster than the gun fires") {
			t.Errorf("seed %d: %+v, %v\n%s", seed, got, err, &log)
		}
	}
}
