package zone

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
)

const (
	// zoneShift is the bit position of the zone's number in the ID of each entity that the zone spawns.
	zoneShift = 48
	// idGap is how many entity IDs a zone's new server skips, because the previous server may have used IDs that it
	// never stored.
	idGap = 1 << 28
	// maxTickLead is how far a stored tick may be ahead of the clock. The zone stands still until the clock catches up.
	maxTickLead = time.Minute
)

// recovery brings a zone back after its server has changed. It reads the journal, writes a claim (an entry that shuts
// out the earlier servers), and starts play.
type recovery struct {
	loop    *updateLoop
	zone    *assignment
	journal *journal
	// startPlay is called once the claim is stored. An error ends the server.
	startPlay func(*storedZone) error
	// inProgress is true from the start of an attempt until the attempt fails.
	inProgress bool
	attempts   throttle
}

// update starts an attempt, unless one is in progress.
func (r *recovery) update() {
	if r.inProgress || !r.attempts.due(r.loop.now, retryEvery) {
		return
	}
	r.inProgress = true
	r.loop.broker.Read(r.journal.log, r.handleLog)
}

func (r *recovery) handleLog(log []broker.Entry, err error) {
	if err != nil {
		r.inProgress = false
		r.loop.report("reading the zone's journal", err)
		return
	}
	if err := r.claim(log); err != nil {
		r.loop.err = fmt.Errorf("the journal of zone %q: %w", r.zone.area().Name, err)
	}
}

// claim checks the journal's entries, and queues this server's claim to follow them.
func (r *recovery) claim(log []broker.Entry) error {
	stored, err := replayJournal(log)
	if err != nil {
		return err
	}
	if stored.epoch > r.zone.epoch {
		const format = "%w: it has an entry of epoch %d, and this server has epoch %d"
		return fmt.Errorf(format, ErrLeaseLost, stored.epoch, r.zone.epoch)
	}
	r.attempts.reset()
	if len(log) > 0 {
		r.journal.revision = log[len(log)-1].Revision
		stored.lastID += idGap
	} else {
		stored.lastID = world.ID(r.zone.number)<<zoneShift + hooks.RootID
	}
	if err := stored.validate(r.zone); err != nil {
		return err
	}
	if stored.tick > r.zone.tickAt(r.loop.now.Add(maxTickLead)) {
		const format = "it has tick %d, and the world's clock is at %d: it is damaged, or the clocks have been set back"
		return fmt.Errorf(format, stored.tick, r.zone.tickAt(r.loop.now))
	}
	onStored := func() { r.finish(stored) }
	// If the previous server wrote another entry after the journal was read, the journal must be read again.
	onOvertaken := func() { r.inProgress = false }
	r.journal.writeClaim(stored.lastID, onStored, onOvertaken)
	return nil
}

func (r *recovery) finish(stored *storedZone) {
	if r.loop.isEnding() {
		return
	}
	if err := r.startPlay(stored); err != nil {
		r.loop.err = fmt.Errorf("starting zone %q: %w", r.zone.area().Name, err)
	}
}
