package exchange

import "github.com/netgen-go/netgen/runtime/wire"

// Dialect translates a server's numbers for channels or for methods into those of
// a client that may know fewer. Both count in the same order, so an older client's
// numbers are the server's with the newer ones left out. Nil is the same on both ends.
type Dialect struct {
	theirs []int // by our number; -1 for what they do not know
	ours   []int // by their number
	views  []wire.View
}

// Add appends our next number, for something that was added in one minor version
// of a package that the client has at another.
func (d *Dialect) Add(since, minor int) {
	theirs := -1
	if since <= minor {
		theirs, d.ours = len(d.ours), append(d.ours, len(d.theirs))
	}
	d.theirs, d.views = append(d.theirs, theirs), append(d.views, wire.ViewOf(minor, true))
}

// Knows reports whether the client has what we call by a number.
func (d *Dialect) Knows(ours int) bool { return d.Theirs(ours) >= 0 }

// Theirs returns the client's number for one of ours, or -1.
func (d *Dialect) Theirs(ours int) int {
	if d == nil {
		return ours
	}
	return d.theirs[ours]
}

// Ours returns our number, of so many, for one of the client's. It reports false if there is none.
func (d *Dialect) Ours(theirs, count int) (int, bool) {
	if d == nil {
		return theirs, theirs < count
	}
	if theirs >= len(d.ours) {
		return 0, false
	}
	return d.ours[theirs], true
}

// View returns the fields that the client knows of what we call by a number.
func (d *Dialect) View(ours int) wire.View {
	if d == nil {
		return wire.Whole
	}
	return d.views[ours]
}
