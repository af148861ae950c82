//go:build linux

package main

import (
	"errors"
	"testing"
)

// holding is a trial of a server that holds up to most clients.
func holding(most int, failure verdict) trial {
	return func(clients int) (verdict, error) {
		if clients <= most {
			return held, nil
		}
		return failure, nil
	}
}

func TestTheSearchFindsTheLimitToOneStep(t *testing.T) {
	for most, want := range map[int]limit{
		10:         {0, 50, missedTicks},
		170:        {150, 200, missedTicks},
		800:        {800, 850, missedTicks},
		1234:       {1200, 1250, missedTicks},
		maxClients: {most: maxClients},
	} {
		if got, err := search(400, 50, holding(most, missedTicks)); got != want || err != nil {
			t.Errorf("for a server that holds %d, found %#v, %v; want %#v", most, got, err, want)
		}
	}
}

func TestStarvedBotsGiveOnlyALowerBound(t *testing.T) {
	got, err := tryInOrder([]int{100, 200, 300}, holding(150, botsStarved))
	want := "One core holds at least 100 players. At 200 the bots could not keep up."
	if got.String() != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnErrorEndsTheSearch(t *testing.T) {
	broken := errors.New("broken")
	_, err := search(400, 50, func(int) (verdict, error) { return "", broken })
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestARunCountsOnlyIfAllItsTrafficFlowed(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*result)
		want   verdict
	}{
		"all is well":    {func(*result) {}, held},
		"a missed tick":  {func(r *result) { r.missed = 1 }, missedTicks},
		"a lost client":  {func(r *result) { r.connected-- }, trafficLost},
		"slow bots":      {func(r *result) { r.sent = 55 }, botsStarved},
		"late commands":  {func(r *result) { r.commands = 55 }, trafficLost},
		"lost snapshots": {func(r *result) { r.snapshots = 18 }, trafficLost},
	} {
		r := result{clients: 100, connected: 100, sent: 60, commands: 59.9, snapshots: 19.9}
		c.change(&r)
		if got := r.verdict(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
