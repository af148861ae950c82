package entity

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

// ringUser is a cell's ring, beside a full copy of the lanes of every snapshot.
type ringUser struct {
	ring      laneRing
	changedAt timeline.Snapshot
	lanes     [][]uint32
}

// step takes the next snapshot, in which the cell has the lanes next. It then checks every snapshot in the ring.
func (u *ringUser) step(t *testing.T, pool *ringPool, next []uint32) {
	t.Helper()
	now := timeline.Snapshot(len(u.lanes))
	if old := u.lanes[now-1]; !slices.Equal(old, next) {
		u.ring.push(pool, old, next, u.changedAt, now)
		u.changedAt = now
	}
	u.lanes = append(u.lanes, next)

	newer := make([]uint32, len(next))
	older := make([]uint32, len(next))
	for at := oldestKept(0, now); at < u.changedAt; at++ {
		newerAt := min(at+2, u.changedAt-1)
		u.ring.read(newer, older, next, newerAt, at)
		if !slices.Equal(newer, u.lanes[newerAt]) || !slices.Equal(older, u.lanes[at]) {
			t.Fatalf("at snapshot %d, snapshots %d and %d have %x and %x, want %x and %x",
				now, newerAt, at, newer, older, u.lanes[newerAt], u.lanes[at])
		}
	}
}

func TestARingGivesBackEveryLaneExactly(t *testing.T) {
	edges := []uint32{0, 1<<15 - 1, 1 << 15, 1<<16 - 1, 1 << 16, 1 << 31, 1<<32 - 1<<15 - 1, 1<<32 - 1<<15, 1<<32 - 1}
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		laneCount := 1 + random.IntN(12)
		var pool ringPool
		users := make([]ringUser, 3)
		for i := range users {
			users[i].lanes = [][]uint32{make([]uint32, laneCount)}
		}
		for range 12 {
			// Each spell has its own pace, from changes in every snapshot to pauses longer than the ring.
			changeOdds := 1 << random.IntN(7)
			jumpOdds := 2 << random.IntN(9)
			for snapshot := range 50 * len(users) {
				u := &users[snapshot%len(users)]
				next := slices.Clone(u.lanes[len(u.lanes)-1])
				changes := random.IntN(changeOdds) == 0
				for i := 0; changes && i < laneCount; i++ {
					switch random.IntN(jumpOdds) {
					case 0:
						next[i] = random.Uint32()
					case 1:
						next[i] = edges[random.IntN(len(edges))]
					default:
						next[i] += random.Uint32N(7) - 3
					}
				}
				u.step(t, &pool, next)
			}
		}
	}
}

func TestARingKeepsHighHalvesOnlyWhileItNeedsThem(t *testing.T) {
	var pool ringPool
	u := ringUser{lanes: [][]uint32{{0}}}
	u.step(t, &pool, []uint32{1<<32 - 1})
	if u.ring.high != nil {
		t.Error("a step from 0 to -1 changed the high half")
	}
	for i := range uint32(2 * maxHighChanges) {
		u.step(t, &pool, []uint32{i << 20})
	}
	for i := range uint32(limits.History + 1) {
		u.step(t, &pool, []uint32{i})
	}
	if u.ring.high != nil || len(pool.freeHighs) != pool.madeHighs {
		t.Error("the history of high halves did not go back to the pool")
	}
}
