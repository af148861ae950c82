package rooms

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/netgen-go/netgen/runtime/room"
)

// pageSize is the most rooms that one response holds.
const pageSize = 50

// listQuery says which rooms the list shows.
type listQuery struct {
	// search is in lower case. A room matches if its ID, code, name or kind contains the text.
	search string
	// rank gives the figure by which the rooms are sorted, with the greatest first. Rooms that tie stay oldest first.
	rank func(row *roomRow) float64
	// skip counts the matches that are on earlier pages.
	skip int
}

func parseListQuery(values url.Values) (listQuery, error) {
	skip, err := strconv.Atoi(cmp.Or(values.Get("skip"), "0"))
	if err != nil || skip < 0 {
		return listQuery{}, errors.New("skip must be a whole number, 0 or more")
	}
	rank := rankFor(cmp.Or(values.Get("sort"), "oldest"))
	if rank == nil {
		return listQuery{}, errors.New("sort must be oldest, seats, busy, time, overruns or moves")
	}
	return listQuery{search: strings.ToLower(strings.TrimSpace(values.Get("search"))), rank: rank, skip: skip}, nil
}

// rankFor returns the rank function of a sort order, or nil if no order has that name.
func rankFor(order string) func(row *roomRow) float64 {
	switch order {
	case "oldest":
		return func(*roomRow) float64 { return 0 }
	case "seats":
		return func(row *roomRow) float64 { return float64(row.Taken) }
	case "busy":
		return func(row *roomRow) float64 { return *cmp.Or(row.BusyShare, &row.BusySeconds) }
	case "time":
		return func(row *roomRow) float64 { return row.BusySeconds }
	case "overruns":
		return func(row *roomRow) float64 { return float64(row.Overruns) }
	case "moves":
		return func(row *roomRow) float64 { return float64(row.Moves) }
	default:
		return nil
	}
}

// page searches and sorts the rooms, and returns one page of them. If rooms have ended and the page that was asked for
// no longer exists, it returns the last page.
func (q listQuery) page(rooms []room.Status, busy *busyShares) roomsPage {
	var matches []*roomRow
	for _, status := range rooms {
		if q.matches(status.Info) {
			matches = append(matches, new(rowOf(status, busy)))
		}
	}
	slices.SortFunc(matches, func(a, b *roomRow) int {
		return cmp.Or(cmp.Compare(q.rank(b), q.rank(a)), cmp.Compare(a.ID, b.ID))
	})

	result := roomsPage{Rooms: []roomRow{}, Total: len(rooms), Matches: len(matches), Skip: q.skip, PageSize: pageSize}
	if q.skip >= len(matches) {
		result.Skip = max(len(matches)-1, 0) / pageSize * pageSize
	}
	for _, row := range matches[result.Skip:min(result.Skip+pageSize, len(matches))] {
		result.Rooms = append(result.Rooms, *row)
	}
	return result
}

func (q listQuery) matches(info room.Info) bool {
	contains := func(text string) bool { return strings.Contains(strings.ToLower(text), q.search) }
	return q.search == "" || contains(info.ID) || contains(info.Code) || contains(info.Name) || contains(info.Kind)
}
