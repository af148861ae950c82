package main

import (
	"strings"
	"testing"

	"github.com/netgen-go/netgen/internal/dotnettest"
)

func TestTheCSharpClient(t *testing.T) {
	dotnettest.Require(t)
	assembly, err := buildReplayer(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}

	t.Run("allocates nothing in steady play", func(t *testing.T) {
		for _, s := range steadyScenes(20) {
			result, err := measureGarbage(t.Context(), assembly, s)
			if err != nil || result.Bytes != 0 || (result.Rollbacks > 0) != (s.shove > 0) {
				t.Errorf("%s: %+v, %v", s.name, result, err)
			}
		}
	})

	t.Run("is checked against the server's state", func(t *testing.T) {
		recorded, err := record(timedScenes(1)[0])
		if err != nil {
			t.Fatal(err)
		}
		for id, pos := range recorded.Final {
			pos.X += 0.01
			recorded.Final[id] = pos
		}
		_, err = replayOnce(t.Context(), assembly, recorded)
		if err == nil || !strings.Contains(err.Error(), "and not at") {
			t.Errorf("a position that is 1 cm off gave %v", err)
		}
	})
}
