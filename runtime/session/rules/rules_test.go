package rules_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session/rules"
)

func Example() {
	fmt.Println(rules.SmallestTeam(3, slices.Values([]int{0, 1, 2, 0})))
	distance := func(a, b float32) float32 { return max(a-b, b-a) }
	fmt.Println(rules.Safest([]float32{0, 50, 100}, slices.Values([]float32{10, 95}), distance))
	fmt.Println(
		rules.TeamMatch.Hostile(0, 0),
		rules.TeamMatch.Hostile(0, 1),
		rules.Deathmatch.Hostile(0, 0),
		rules.CoOp.Hostile(0, 1),
	)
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
	limits := rules.Limits{
		Interval: 250 * time.Millisecond,
		Range:    30,
		Speed:    5,
		Leap:     2,
		Latency:  time.Second,
		Strikes:  4,
	}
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
	// With a second of latency, the shots of a whole second may arrive together.
	for range 5 {
		judge(rules.Claim{Drift: 7, Reach: 35}, nil, false)
	}
	judge(rules.Claim{}, rules.ErrTooOften, true)
	for range 15 {
		s.Tick()
	}
	judge(rules.Claim{}, nil, false)
}

func TestMissingArgumentsAreToleratedOrNamed(t *testing.T) {
	distance := func(a, b int) float32 { return float32(max(a-b, b-a)) }
	_, err := new(rules.Conduct).Judge(nil, rules.Limits{}, rules.Claim{})
	got := fmt.Sprint(
		rules.SmallestTeam(2, slices.Values([]int{-1, 0, 7})),
		rules.SmallestTeam(2, nil),
		rules.SmallestTeam(-1, nil),
		rules.Safest([]int{5, 6}, nil, distance),
		err,
	)
	if want := "1 0 0 5 rules: Judge needs a Conduct and a world"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	defer func() {
		if cause := recover(); cause != "rules: Safest needs a distance function" {
			t.Errorf("with no distance and no threat yet: %v", cause)
		}
	}()
	rules.Safest([]int{1}, nil, nil)
}
