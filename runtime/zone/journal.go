package zone

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

const (
	// maxEntrySize is the size, in bytes, of the pieces into which a checkpoint is split. Also, once a journal entry is
	// larger than this, further changes go into a new entry.
	maxEntrySize = 256 << 10
	// batchFor is how long a change that is not urgent waits for other changes to share its entry.
	batchFor = 100 * time.Millisecond
)

// journal writes a zone's log in NATS, one entry at a time. A write succeeds only if the log still ends with the last
// entry that this server knows of. So once the zone's next server has written its first entry, no write of this server
// can succeed.
type journal struct {
	loop *updateLoop
	// log is the name of the log in NATS.
	log string
	// epoch is this server's epoch, which every entry carries.
	epoch uint64
	// revision is the revision of the log's last entry.
	revision uint64
	// entryCount is the number of entries that this server has begun to write.
	entryCount uint64
	// hasCheckpoint is true once the log holds a whole checkpoint. Until then the zone could not
	// be recovered after a crash, so the zone admits no player and takes part in no hand-off.
	hasCheckpoint bool

	// queue holds the entries that wait to be written, in order.
	queue []*pendingEntry
	// laterPieces holds each piece of a checkpoint after the first.
	// These pieces are not in queue, because they must not hold up hand-offs.
	laterPieces []*pendingEntry
	// writing is the entry that is being written, or nil.
	writing *pendingEntry
	// awaitingBroker is true while NATS has yet to answer an attempt to write the current entry.
	awaitingBroker bool
	retries        throttle
}

// pendingEntry is an entry of the journal that has not been stored yet.
type pendingEntry struct {
	entry record.Entry
	// size is an upper bound on the bytes of the entry's changes.
	size int
	// dueAt is when the entry stops waiting for more changes.
	dueAt time.Time
	// encoded is set when the first attempt to write the entry begins.
	encoded []byte
	// onStored lists the functions to call once NATS has stored the entry.
	onStored []func(revision uint64)
	// onOvertaken is called if another server has written to the log first. If onOvertaken is nil, such a conflict
	// stops this server.
	onOvertaken func()
}

func newJournal(loop *updateLoop, zone *assignment) *journal {
	return &journal{loop: loop, log: journalLog(zone.number), epoch: zone.epoch}
}

// writeClaim queues the server's first entry, which shuts out the zone's earlier servers.
// The entities that this server spawns get IDs above lastID.
func (j *journal) writeClaim(lastID world.ID, onStored, onOvertaken func()) {
	j.queue = append(j.queue, &pendingEntry{
		entry:       record.Entry{LastID: lastID},
		onStored:    []func(uint64){func(uint64) { onStored() }},
		onOvertaken: onOvertaken,
	})
}

// writeSoon queues a change that may wait a little for other changes, and calls onStored once the change is stored.
func (j *journal) writeSoon(change record.Change, onStored func()) {
	last := len(j.queue) - 1
	if last < 0 || len(j.queue[last].entry.Changes) == 0 || j.queue[last].size > maxEntrySize {
		j.queue = append(j.queue, &pendingEntry{dueAt: j.loop.now.Add(batchFor)})
		last++
	}
	batch := j.queue[last]
	batch.entry.Changes = append(batch.entry.Changes, change)
	batch.size += encodedSizeBound(&change.Cargo)
	batch.onStored = append(batch.onStored, func(uint64) { onStored() })
}

// writeNow is like writeSoon, but the change does not wait for other changes.
func (j *journal) writeNow(change record.Change, onStored func()) {
	j.writeSoon(change, onStored)
	j.queue[len(j.queue)-1].dueAt = j.loop.now
}

// writeCheckpoint queues an encoded checkpoint in pieces. When the last piece is stored,
// the journal drops the entries from before the first piece, and calls onStored.
func (j *journal) writeCheckpoint(encoded []byte, onStored func()) {
	chunks := slices.Collect(slices.Chunk(encoded, maxEntrySize))
	var pieces []*pendingEntry
	for i, chunk := range chunks {
		piece := &record.Piece{Index: uint32(i), Count: uint32(len(chunks)), Data: chunk}
		pieces = append(pieces, &pendingEntry{entry: record.Entry{Piece: piece}})
	}
	var firstRevision uint64
	first := pieces[0]
	first.onStored = append(first.onStored, func(revision uint64) { firstRevision = revision })
	last := pieces[len(pieces)-1]
	last.onStored = append(last.onStored, func(uint64) {
		j.loop.broker.Trim(j.log, firstRevision)
		j.hasCheckpoint = true
		onStored()
	})
	j.queue = append(j.queue, first)
	j.laterPieces = append(j.laterPieces, pieces[1:]...)
}

// flush begins to write the next entry, or tries the current entry again, if either is due.
func (j *journal) flush() {
	if j.writing == nil {
		j.writing = j.takeNext()
	}
	if j.writing != nil && !j.awaitingBroker && j.retries.ready(j.loop.now) {
		j.awaitingBroker = true
		j.loop.broker.Append(j.log, j.writing.encoded, j.revision, j.handleAppendResult)
	}
}

// takeNext removes the next entry that is due from its queue, and encodes the entry. It returns nil if none is due.
func (j *journal) takeNext() *pendingEntry {
	firstPieceWaits := slices.ContainsFunc(j.queue, func(e *pendingEntry) bool { return e.entry.Piece != nil })
	pieceDue := len(j.laterPieces) > 0 && !firstPieceWaits
	queueDue := len(j.queue) > 1 || len(j.queue) == 1 && !j.loop.now.Before(j.queue[0].dueAt)
	var next *pendingEntry
	switch {
	// When both are due, the pieces and the queue take turns, so that neither starves the other.
	case pieceDue && (!queueDue || j.entryCount%2 == 0):
		next = j.laterPieces[0]
		j.laterPieces = j.laterPieces[1:]
	case queueDue:
		next = j.queue[0]
		j.queue = j.queue[1:]
	default:
		return nil
	}
	j.entryCount++
	next.entry.Epoch = j.epoch
	next.entry.Number = j.entryCount
	next.encoded = encodeSummed(record.EntryCodec, next.entry)
	return next
}

func (j *journal) handleAppendResult(revision uint64, err error) {
	switch {
	case err == nil:
		j.revision = revision
		for _, onStored := range j.finishWrite().onStored {
			onStored(revision)
		}
	case errors.Is(err, broker.ErrConflict):
		j.loop.broker.Last(j.log, j.resolveConflict)
	default:
		j.reportAndRetry(err)
	}
}

// resolveConflict finds out whether a write conflicted with another server, or only with this server's earlier attempt
// to write the same entry.
func (j *journal) resolveConflict(last broker.Entry, err error) {
	switch {
	case err != nil:
		j.reportAndRetry(err)
	case last.Revision == j.revision:
		j.retryLater() // The NATS cluster is still agreeing on the earlier attempt.
	case slices.Equal(last.Value, j.writing.encoded):
		j.handleAppendResult(last.Revision, nil)
	case j.writing.onOvertaken != nil:
		j.finishWrite().onOvertaken()
	default:
		j.loop.err = fmt.Errorf("%w: another has written to its journal", ErrLeaseLost)
	}
}

// finishWrite ends the attempts to write the current entry, and returns that entry.
func (j *journal) finishWrite() *pendingEntry {
	finished := j.writing
	j.writing = nil
	j.awaitingBroker = false
	return finished
}

func (j *journal) retryLater() {
	j.awaitingBroker = false
	j.retries.delay(j.loop.now, retryEvery)
}

func (j *journal) reportAndRetry(err error) {
	j.retryLater()
	j.loop.report("writing the zone's journal", err)
}
