package main

import (
	"strings"
	"testing"
)

func TestAMatchOutlastsACheatARejoinAndItsHost(t *testing.T) {
	repeats := 0
	for seed := range uint64(8) {
		var log strings.Builder
		got, err := simulate(options{Seed: seed, Loss: 10}, &log)
		want := summary{
			Victory:        true,
			Score:          480,
			Kicked:         1,
			LateJoins:      1,
			Rejoins:        1,
			Migrations:     1,
			Awards:         max(got.Awards, 1), // Any number will do, except none.
			RepeatsRefused: got.RepeatsRefused,
		}
		repeats += got.RepeatsRefused
		if err != nil || got != want || !strings.Contains(log.String(), "faster than it can be fired") {
			t.Errorf("seed %d: %+v, %v\n%s", seed, got, err, &log)
		}
	}
	if repeats == 0 {
		t.Error("no award was ever offered twice, so none could have been doubled")
	}
}
