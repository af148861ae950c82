package rpc

import "slices"

// waitingList holds a link's requests that have not ended, oldest first. Ended requests stay in the slice until they
// make up half of it, so that ending many requests takes linear time.
type waitingList struct {
	requests []*Outgoing
	// ended is how many of the requests have ended.
	ended int
}

func (w *waitingList) len() int { return len(w.requests) - w.ended }

func (w *waitingList) add(o *Outgoing) { w.requests = append(w.requests, o) }

// noteEnded must be called after one of the requests has ended.
func (w *waitingList) noteEnded() {
	w.ended++
	if 2*w.ended >= len(w.requests) {
		w.requests = slices.DeleteFunc(w.requests, func(o *Outgoing) bool { return !o.Waiting() })
		w.ended = 0
	}
}

// find returns the waiting request with a serial, or nil.
func (w *waitingList) find(serial uint64) *Outgoing {
	for _, o := range w.requests {
		if o.serial == serial && o.Waiting() {
			return o
		}
	}
	return nil
}

// matching returns the waiting requests that match. The slice is a new one, because the caller goes on to end those
// requests, and the game's callbacks may then start and end others.
func (w *waitingList) matching(match func(*Outgoing) bool) []*Outgoing {
	var found []*Outgoing
	for _, o := range w.requests {
		if o.Waiting() && match(o) {
			found = append(found, o)
		}
	}
	return found
}
