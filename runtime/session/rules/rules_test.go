package rules_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session/rules"
)

func Example() {
	fmt.Println(rules.SmallestTeam(3, slices.Values([]int{0, 1, 2, 0})))
	fmt.Println(rules.Safest([]float32{0, 50, 100}, slices.Values([]float32{10, 95}), func(a, b float32) float32 { return max(a-b, b-a) }))
	fmt.Println(rules.TeamMatch.Hostile(0, 0), rules.TeamMatch.Hostile(0, 1), rules.Deathmatch.Hostile(0, 0), rules.CoOp.Hostile(0, 1))
	fmt.Println(rules.Winner([]int{3, 12, 11}, 10))
	_, tied := rules.Winner([]int{12, 12, 1}, 10)
	_, early := rules.Winner([]int{1, 9}, 10)
	fmt.Println(tied, early)
	// Output:
	// 1
	// 50
	// false true true false
	// 1 true
	// false false
}

func TestHonestClaimsPassAndImpossibleOnesAddUp(t *testing.T) {
	s, err := server.New(testgame.Protocol, server.Config{})
	if err != nil {
		t.Fatal(err)
	}
	limits := rules.Limits{Interval: 250 * time.Millisecond, Range: 30, Speed: 5, Leap: 2, Latency: time.Second, Strikes: 4}
	var conduct rules.Conduct
	judge := func(claim rules.Claim, want error, wantKick bool) {
		t.Helper()
		if kick, err := conduct.Judge(s.World(), limits, claim); !errors.Is(err, want) || kick != wantKick {
			t.Errorf("%+v: got %v, %v", claim, kick, err)
		}
	}
	judge(rules.Claim{Drift: 7.1}, rules.ErrTooFast, false)
	judge(rules.Claim{Reach: 35.1}, rules.ErrTooFar, false)
	judge(rules.Claim{Reach: float32(math.NaN())}, rules.ErrTooFar, false)
	for range 5 { // a second's worth, bunched
		judge(rules.Claim{Drift: 7, Reach: 35}, nil, false)
	}
	judge(rules.Claim{}, rules.ErrTooOften, true)
	for range 15 {
		s.Tick()
	}
	judge(rules.Claim{}, nil, false)
}
