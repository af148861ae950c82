//go:build linux

package main

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func tiny() options {
	return options{Rooms: 3, Targets: 2, Rounds: 2, For: 2 * time.Second, WarmUp: time.Second}
}

// simulate runs a measurement in virtual time, in which counts are exact and CPU times mean nothing. It checks that
// the tables show a row.
func simulate(t *testing.T, row string, measure func(ctx context.Context, t *testing.T) (results, error)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(time.Minute) // Every goroutine must have ended by then, or synctest fails the test.
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		all, err := measure(ctx, t)
		if err != nil {
			t.Fatal(err)
		}
		var table strings.Builder
		if err := all.print(&table); err != nil {
			t.Fatal(err)
		}
		if words := strings.Join(strings.Fields(table.String()), " "); !strings.Contains(words, row) {
			t.Errorf("the tables lack %q:\n%s", row, &table)
		}
	})
}

func TestPlayersSendCommandsAndAreSentSnapshots(t *testing.T) {
	simulate(t, "3 12 60", func(ctx context.Context, t *testing.T) (results, error) {
		r, err := measurePlaying(ctx, tiny(), 60)
		if r.Commands < 58 || r.Snapshots < 19 || r.Ticks < 350 || r.LateTicks != 0 || r.ResidentMB == 0 {
			t.Errorf("got %+v", r)
		}
		return results{Playing: []playingResult{r}}, err
	})
}

func TestIdleRoomsOutliveTheirPlayers(t *testing.T) {
	for used, row := range map[bool]string{false: "is fresh 3", true: "has had four players 3"} {
		simulate(t, row, func(ctx context.Context, _ *testing.T) (results, error) {
			r, err := measureIdle(ctx, tiny(), used)
			return results{Idle: []idleResult{r}}, err
		})
	}
}

func TestJoinsLeaveTheSameRoomsPresent(t *testing.T) {
	simulate(t, "background 6", func(ctx context.Context, t *testing.T) (results, error) {
		r, err := measureJoins(ctx, tiny(), 6)
		if r.QuickPlay.AllocatedKB <= 0 || r.Create.AllocatedKB <= r.ByCode.AllocatedKB {
			t.Errorf("a creation should allocate a room on top of what any join does: %+v", r)
		}
		return results{Joins: []joinsResult{r}}, err
	})
}
