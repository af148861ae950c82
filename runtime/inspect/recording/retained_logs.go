package recording

import (
	"cmp"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

const (
	// maxLogBytes limits the memory that a recorded world's retained logs take. A client that keeps up is never told
	// when the server compacts a log, so recorded logs only grow. Once the logs pass this limit, the recorder writes
	// no more keyframes, and a seek to a later position has to play forward from that point.
	maxLogBytes = 32 << 20
	// logEntryOverhead estimates the bytes that one log entry takes, besides its payload.
	logEntryOverhead = 128
)

// retainedLogs keeps the entries of every entity's retained logs, so that a keyframe or a seek can replay them.
type retainedLogs struct {
	// byEntity holds each log's entries, oldest first. It is keyed by entity and then by the log's RPC method.
	byEntity map[protocol.ID]map[int][]logEntry
	// bytes estimates the memory that the entries take. It stops changing once discarded is true.
	bytes int
	// discarded is true if the logs grew too large and are not being kept.
	discarded bool
	// added counts the entries that have ever been added.
	added int
}

// logEntry is one entry of a retained log: either an event, or the base, which stands for all earlier events.
type logEntry struct {
	frame rpcFrame
	// order is a sequence number that all logs share, and that rises with each entry that arrives.
	order int
}

func (e *logEntry) size() int { return logEntryOverhead + len(e.frame.payload) }

// add appends a frame to one of an entity's logs. A base replaces all earlier entries of its log.
func (l *retainedLogs) add(id protocol.ID, f rpcFrame) {
	if l.discarded {
		return
	}
	if f.kind == message.LogBase {
		l.removeLog(id, f.method)
	}
	if l.byEntity == nil {
		l.byEntity = map[protocol.ID]map[int][]logEntry{}
	}
	if l.byEntity[id] == nil {
		l.byEntity[id] = map[int][]logEntry{}
	}

	l.added++
	entry := logEntry{frame: f, order: l.added}
	l.bytes += entry.size()
	l.byEntity[id][f.method] = append(l.byEntity[id][f.method], entry)
}

func (l *retainedLogs) removeLog(id protocol.ID, method int) {
	for _, entry := range l.byEntity[id][method] {
		l.bytes -= entry.size()
	}
	delete(l.byEntity[id], method)
}

func (l *retainedLogs) removeEntity(id protocol.ID) {
	for method := range l.byEntity[id] {
		l.removeLog(id, method)
	}
	delete(l.byEntity, id)
}

// entriesOf returns the entries of all of an entity's logs, in the order of their arrival.
func (l *retainedLogs) entriesOf(id protocol.ID) []logEntry {
	var entries []logEntry
	for _, log := range l.byEntity[id] {
		entries = append(entries, log...)
	}
	slices.SortFunc(entries, func(a, b logEntry) int { return cmp.Compare(a.order, b.order) })
	return entries
}

func (l *retainedLogs) tooLarge() bool { return l.bytes > maxLogBytes }

// discardIfTooLarge frees all logs and stops keeping new entries, if the logs have passed maxLogBytes.
func (l *retainedLogs) discardIfTooLarge() {
	if l.tooLarge() {
		l.discarded = true
		l.byEntity = nil
	}
}
