package message

import "github.com/netgen-go/netgen/runtime/wire"

// IDMap translates between the server's numbers for channels, or for methods, and those of a client whose build may
// have fewer. Both ends count in the same order, so an older client's numbers are the server's with the newer ones
// left out. A nil IDMap stands for two builds that are the same.
type IDMap struct {
	// theirs has the client's number for each of the server's numbers, or -1 if the client lacks that channel or
	// method.
	theirs []int
	// ours has the server's number for each of the client's numbers.
	ours []int
	// views has, for each of the server's numbers, the fields that the client's build has.
	views []wire.View
}

// Add maps the server's next channel or method. The parameter since is the minor version of its package that added it,
// and minor is the client's minor version of that package.
func (m *IDMap) Add(since, minor int) {
	theirs := -1
	if since <= minor {
		theirs = len(m.ours)
		m.ours = append(m.ours, len(m.theirs))
	}
	m.theirs = append(m.theirs, theirs)
	m.views = append(m.views, wire.ViewOf(minor, true))
}

// Knows reports whether the client has the channel or method that the server numbers ours.
func (m *IDMap) Knows(ours int) bool { return m.Theirs(ours) >= 0 }

// Theirs returns the client's number for the channel or method that the server numbers ours, or -1.
func (m *IDMap) Theirs(ours int) int {
	if m == nil {
		return ours
	}
	return m.theirs[ours]
}

// Ours returns the server's number for the channel or method that the client numbers theirs, and false if there is
// none. The server has count channels or methods in all.
func (m *IDMap) Ours(theirs, count int) (int, bool) {
	if m == nil {
		return theirs, theirs < count
	}
	if theirs >= len(m.ours) {
		return 0, false
	}
	return m.ours[theirs], true
}

// View returns the fields that the client has of the channel or method that the server numbers ours.
func (m *IDMap) View(ours int) wire.View {
	if m == nil {
		return wire.Whole
	}
	return m.views[ours]
}
