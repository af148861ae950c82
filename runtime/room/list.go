package room

import (
	"context"
	"time"

	"github.com/netgen-go/netgen/runtime/room/internal/cluster"
	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
	"github.com/netgen-go/netgen/runtime/session"
)

// listPollInterval is how often [List] looks for its answer.
const listPollInterval = 4 * time.Millisecond

// Query says which rooms to list. Only Kind is required.
type Query struct {
	// Kind is the name of a kind of room.
	Kind string
	// Filters holds the entries that a room's metadata must have.
	Filters map[string]string
	// After is the Next of the previous page. It is empty for the first page.
	After string
	// Limit is the most rooms in the page. The default is 100, which is also the most.
	Limit int
}

// Page is one page of a list. Rooms holds its rooms, oldest first. Next is the After for the next page, and is empty on
// the last page. A page that is not the last may have few rooms or none.
type Page = exchange.Page

// List returns one page of the public rooms of every server, including those that are full or locked. It waits for the
// answer, so call it away from the game's loop. The address and the options are as for [Join].
func List(ctx context.Context, address string, query Query, options session.Options) (Page, error) {
	request := exchange.Request{
		Op:       exchange.List,
		Kind:     query.Kind,
		Metadata: query.Filters,
		After:    query.After,
		Limit:    query.Limit,
	}
	f, err := newFinder(address, request, options)
	if err != nil {
		return Page{}, err
	}
	s := f.startSearch()
	defer s.Hangup(nil)

	for {
		f.setTime(time.Now())
		s.advance()
		switch {
		case f.page != nil:
			return *f.page, nil
		case s.failure != nil:
			return Page{}, s.failure
		case !cluster.Sleep(ctx, listPollInterval):
			return Page{}, context.Cause(ctx)
		}
	}
}
