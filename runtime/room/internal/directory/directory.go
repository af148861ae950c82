// Package directory indexes the rooms of a cluster, so that finding one takes about the same time however many there
// are.
package directory

import (
	"container/list"
	"maps"
	"slices"

	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
)

const (
	// maxCandidates is how many open rooms one search considers. It bounds the cost of filters that few rooms match.
	maxCandidates = 256
	// maxScanned is how many rooms are examined for one page. A page can therefore be short without being the last.
	maxScanned = 5000
)

// Listing is what every server knows about one room.
type Listing struct {
	exchange.Info
	// Process is the ID of the server that runs the room.
	Process string `json:"process"`
	// Moves counts the room's moves. Of two servers that list one room, the server with more moves has it.
	Moves int `json:"moves,omitzero"`
	// Draining is true if the room's server is about to stop. Quick play passes such a room over.
	Draining bool `json:"draining,omitzero"`
	// Ended is true if the room is over, and is listed only while its players' data is being saved.
	Ended bool `json:"ended,omitzero"`
}

func (l *Listing) isListed() bool { return !l.Private && !l.Ended }

func (l *Listing) isOpen() bool {
	return l.isListed() && !l.Locked && !l.Draining && l.Taken < l.Seats
}

// Matches reports whether the room is of a kind, and has every entry of filters in its metadata.
func (l *Listing) Matches(kind string, filters map[string]string) bool {
	for key, wanted := range filters {
		if value, has := l.Metadata[key]; !has || value != wanted {
			return false
		}
	}
	return l.Kind == kind
}

// Directory holds one listing for each room. The zero Directory is not usable: call [New]. It is not safe for
// concurrent use.
type Directory struct {
	byID   map[string]*entry
	byCode map[string]*entry
	// listed holds, for each kind, the IDs of the rooms that appear in lists, in rising order.
	listed map[string][]string
	// open holds, for each term, the open rooms that have the term. The room that has been open longest is first.
	open map[term]*list.List
	// seats holds, for each process, the total seats of its rooms.
	seats map[string]int
}

// term is something that a search can require: a kind alone, or a kind together with one entry of metadata.
type term struct {
	kind       string
	hasEntry   bool
	key, value string
}

type entry struct {
	Listing
	// places holds the room's element in the open list of each of its terms. It is nil unless the room is open.
	places map[term]*list.Element
}

// New returns an empty directory.
func New() *Directory {
	return &Directory{
		byID:   map[string]*entry{},
		byCode: map[string]*entry{},
		listed: map[string][]string{},
		open:   map[term]*list.List{},
		seats:  map[string]int{},
	}
}

// Put adds or replaces a room's listing. It ignores a listing from a server that the room has since left.
func (d *Directory) Put(l Listing) {
	e := d.byID[l.ID]
	if e == nil {
		e = &entry{}
		d.byID[l.ID] = e
	} else if l.Moves < e.Moves {
		return
	}
	d.replace(e, l)
}

// Remove removes a room's listing, unless the room has moved on from the given process.
func (d *Directory) Remove(id, process string) {
	if e := d.byID[id]; e != nil && e.Process == process {
		d.replace(e, Listing{})
		delete(d.byID, id)
	}
}

// replace gives an entry a new listing, and updates the indexes. The zero Listing is in no index.
func (d *Directory) replace(e *entry, next Listing) {
	old := e.Listing
	e.Listing = next
	d.countSeats(&old, -1)
	d.countSeats(&next, 1)

	if d.byCode[old.Code] == e {
		delete(d.byCode, old.Code)
	}
	if next.Code != "" && !next.Ended {
		d.byCode[next.Code] = e
	}

	wasListed := old.ID != "" && old.isListed()
	isListed := next.ID != "" && next.isListed()
	if wasListed && !isListed {
		at, _ := slices.BinarySearch(d.listed[old.Kind], old.ID)
		d.listed[old.Kind] = slices.Delete(d.listed[old.Kind], at, at+1)
	} else if isListed && !wasListed {
		at, _ := slices.BinarySearch(d.listed[next.Kind], next.ID)
		d.listed[next.Kind] = slices.Insert(d.listed[next.Kind], at, next.ID)
	}

	if !next.isOpen() || !maps.Equal(old.Metadata, next.Metadata) {
		d.closeEntry(e)
	}
	if next.isOpen() && e.places == nil {
		d.openEntry(e)
	}
}

func (d *Directory) countSeats(l *Listing, sign int) {
	if l.Ended {
		return
	}
	d.seats[l.Process] += sign * l.Seats
	if d.seats[l.Process] == 0 {
		delete(d.seats, l.Process)
	}
}

func termsOf(kind string, metadata map[string]string) []term {
	terms := []term{{kind: kind}}
	for key, value := range metadata {
		terms = append(terms, term{kind: kind, hasEntry: true, key: key, value: value})
	}
	return terms
}

func (d *Directory) openEntry(e *entry) {
	e.places = map[term]*list.Element{}
	for _, t := range termsOf(e.Kind, e.Metadata) {
		if d.open[t] == nil {
			d.open[t] = list.New()
		}
		e.places[t] = d.open[t].PushBack(e)
	}
}

func (d *Directory) closeEntry(e *entry) {
	for t, place := range e.places {
		d.open[t].Remove(place)
		if d.open[t].Len() == 0 {
			delete(d.open, t)
		}
	}
	e.places = nil
}

// ByID returns the listing of the room that has an ID.
func (d *Directory) ByID(id string) (l Listing, found bool) { return listingOf(d.byID[id]) }

// ByCode returns the listing of the room that has a code.
func (d *Directory) ByCode(code string) (l Listing, found bool) { return listingOf(d.byCode[code]) }

func listingOf(e *entry) (l Listing, found bool) {
	if e == nil {
		return Listing{}, false
	}
	return e.Listing, true
}

// SeatsOn returns the total seats of a process's rooms, whether or not they are taken.
func (d *Directory) SeatsOn(process string) int { return d.seats[process] }

// FindOpen returns the room that has been open longest, of the rooms that match and that accept approves.
func (d *Directory) FindOpen(kind string, filters map[string]string, accept func(*Listing) bool) (Listing, bool) {
	// A matching room is in the list of every term, so it is enough to search the shortest list.
	var shortest *list.List
	for _, t := range termsOf(kind, filters) {
		rooms := d.open[t]
		if rooms == nil {
			return Listing{}, false
		}
		if shortest == nil || rooms.Len() < shortest.Len() {
			shortest = rooms
		}
	}

	element := shortest.Front()
	for range min(shortest.Len(), maxCandidates) {
		candidate := &element.Value.(*entry).Listing
		if candidate.Matches(kind, filters) && accept(candidate) {
			return *candidate, true
		}
		element = element.Next()
	}
	return Listing{}, false
}

// Page returns at most limit matching rooms whose IDs come after the given ID. It leaves out the rooms' codes.
func (d *Directory) Page(kind string, filters map[string]string, after string, limit int) exchange.Page {
	ids := d.listed[kind]
	start, found := slices.BinarySearch(ids, after)
	if found {
		start++
	}

	page := exchange.Page{Rooms: []exchange.Info{}}
	for scanned, id := range ids[start:] {
		if len(page.Rooms) == limit || scanned == maxScanned {
			page.Next = ids[start+scanned-1]
			break
		}
		if room := d.byID[id]; room.Matches(kind, filters) {
			info := room.Info
			info.Code = ""
			page.Rooms = append(page.Rooms, info)
		}
	}
	return page
}
