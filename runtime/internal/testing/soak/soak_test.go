// Package soak plays random matches over random bad networks. On every tick it checks the invariants that
// docs/replication.md lists under "What always holds".
//
// One seed decides a whole match. To add, remove or reorder a draw from the random source changes the match
// that every seed plays.
package soak

import (
	"flag"
	"fmt"
	"testing"
)

var (
	firstSeed = flag.Uint64("first", 1, "the first seed")
	seeds     = flag.Uint64("seeds", 40, "how many seeds to run")
	only      = flag.String("only", "", `play with this feature and no other, or with none if it is "none"`)
)

// seedsPerSubtest is the number of seeds that one parallel subtest plays.
const seedsPerSubtest = 10

func TestSoak(t *testing.T) {
	end := *firstSeed + *seeds
	for first := *firstSeed; first < end; first += seedsPerSubtest {
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			t.Parallel()
			for seed := first; seed < min(first+seedsPerSubtest, end); seed++ {
				if err := play(seed); err != nil {
					t.Errorf("seed %d: %v\nto replay: %s", seed, err, replayCommand(seed))
				}
			}
		})
	}
}

// replayCommand returns the shell command that plays one seed's match again.
func replayCommand(seed uint64) string {
	return fmt.Sprintf("go test ./runtime/internal/testing/soak -run Soak -first %d -seeds 1 -only=%s", seed, *only)
}
