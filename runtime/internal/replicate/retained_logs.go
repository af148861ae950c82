package replicate

import (
	"github.com/netgen-go/netgen/runtime/internal/eventlog"
	"github.com/netgen-go/netgen/runtime/internal/message"
)

// translateLogs converts the retained logs that a client of an older build lacks into that build's format. It stops
// after about maxWork. A long log takes several snapshots, but only for the first client of that build, because the
// result is kept.
func (c *Client) translateLogs(maxWork int) {
	if c.terms.UpToDate {
		return
	}
	for slot := range c.slots.logged.All() {
		for _, log := range c.slots.views[slot].entity.Logs {
			if maxWork > 0 && c.terms.Methods.Knows(log.Event.Number) {
				maxWork -= log.Translate(c.terms.Methods, maxWork)
			}
		}
	}
}

// logRuns collects the frames of retained logs for one message. It refers to the logs' memory, and copies no bytes.
type logRuns struct {
	runs [][]byte
	// size is the total length of the runs.
	size int
}

// addUnsent adds the frames that a client lacks from the retained logs of one slot's entity. Those frames then count as
// sent.
func (l *logRuns) addUnsent(c *Client, slot int) {
	var older *message.IDMap
	if !c.terms.UpToDate {
		older = c.terms.Methods
	}
	c.slots.logged.Remove(slot)
	v := &c.slots.views[slot]
	cursors := v.logCursors()
	for i, log := range v.entity.Logs {
		if !c.terms.Methods.Knows(log.Event.Number) {
			continue
		}
		unsent := log.TakeUnsent(&cursors[i], older)
		l.runs = append(l.runs, unsent.Base, unsent.Events)
		l.size += len(unsent.Base) + len(unsent.Events)
		if !unsent.Complete {
			c.slots.logged.Add(slot)
		}
	}
}

func (l *logRuns) reset() {
	clear(l.runs)
	l.runs = l.runs[:0]
	l.size = 0
}

// logCursors returns, for each of the entity's retained logs, how much of that log the client has been sent.
func (v *view) logCursors() []eventlog.Cursor {
	extra := v.extras()
	for len(extra.logCursors) < len(v.entity.Logs) {
		extra.logCursors = append(extra.logCursors, eventlog.Cursor{})
	}
	return extra.logCursors
}
