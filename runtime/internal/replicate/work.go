package replicate

import "github.com/netgen-go/netgen/runtime/internal/entity"

// Sending a whole world, or a whole crowd, would take longer than a tick. So each snapshot spends a limited amount of
// work on entities that come into a client's sight. One unit of work is the time to encode one lane, which is a few
// nanoseconds.
const (
	// workPerSecond, divided by the tick rate, is the work for one snapshot. That comes to about a quarter of a tick.
	workPerSecond = 15_000_000
	// minSnapshotWork is the least work for one snapshot, however high the tick rate.
	minSnapshotWork = 50_000

	// openWork is the cost of giving an entity a slot and sending it whole, apart from encoding its values.
	openWork = 100
	// closeWork is the cost of taking an entity's slot away.
	closeWork = 25
	// reviewWork is the cost of deciding that a client does not see an entity.
	reviewWork = 10
	// bytesPerWork is how many bytes of a list, a string or a log are copied in one unit of work.
	bytesPerWork = 8

	// minRation is the least work in a [ration]. It lets a few entities come into sight in each snapshot, even while
	// the stream is full of other changes.
	minRation = 32 * openWork
)

// WorkOf returns the cost of encoding or decoding a cell's value once, in units of the time to encode one lane.
func WorkOf(c *entity.Cell) int {
	work := len(c.State.Lanes)
	for _, blob := range c.State.Blobs {
		work += len(blob) / bytesPerWork
	}
	return work
}

func workOfValues(e *entity.Entity) (work int) {
	for _, c := range e.Cells {
		work += WorkOf(c)
	}
	return work
}

func workToOpen(e *entity.Entity) int { return openWork + workOfValues(e) }

// ration limits how many entities enter or leave one client's sight in one snapshot because of rules or distance, as
// when a player appears in a crowd. The remaining entities follow in later snapshots. Spawns and despawns never wait.
type ration struct {
	// active says that the limit is in force. It is set only during [viewUpdater.reviewByRules].
	active bool
	// left is the work that may still be done.
	left int
	// overdrawable says that work is allowed even if none is left.
	overdrawable bool
	// exceeded says that the ration ran out, so some entity was left for the next snapshot.
	exceeded bool
}

// take reports whether any of the ration is left, and if so subtracts work from it. The last successful call may take
// more than was left.
func (r *ration) take(work int) bool {
	if !r.active {
		return true
	}
	if r.left <= 0 && !r.overdrawable {
		r.exceeded = true
		return false
	}
	r.left -= work
	return true
}
