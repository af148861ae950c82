package world

// EditKind is what an [Edit] or a [MapEdit] does.
type EditKind uint8

// The kinds of edit.
const (
	EditInsert EditKind = iota
	EditRemove
	EditSet
)

// Edit is one step from an old list to a new one.
type Edit[E any] struct {
	Kind  EditKind
	Index int // where the edit applies, after all the earlier edits have been made
	Value E   // the new element, or the one that is removed
}

// maxDiffCells bounds the table for a shortest diff. It allows for a thousand changed elements on each side.
const maxDiffCells = 1 << 20

// DiffList returns edits that, applied in order, turn old into cur. It suits a user interface that animates a list from
// a [Channel.Watch] callback. The edits are as few as possible, unless more than about a thousand elements lie between
// the first difference and the last.
func DiffList[E comparable](old, cur []E) []Edit[E] {
	start := 0
	for len(old) > 0 && len(cur) > 0 && old[0] == cur[0] {
		old, cur, start = old[1:], cur[1:], start+1
	}
	for len(old) > 0 && len(cur) > 0 && old[len(old)-1] == cur[len(cur)-1] {
		old, cur = old[:len(old)-1], cur[:len(cur)-1]
	}
	cost := editCosts(old, cur)
	var edits []Edit[E]
	for i, j := 0, 0; i < len(old) || j < len(cur); {
		both := i < len(old) && j < len(cur)
		switch {
		case both && old[i] == cur[j]:
			i, j = i+1, j+1
		case both && cost(i+1, j+1) <= min(cost(i+1, j), cost(i, j+1)):
			edits = append(edits, Edit[E]{EditSet, start + j, cur[j]})
			i, j = i+1, j+1
		case j == len(cur) || both && cost(i+1, j) <= cost(i, j+1):
			edits = append(edits, Edit[E]{EditRemove, start + j, old[i]})
			i++
		default:
			edits = append(edits, Edit[E]{EditInsert, start + j, cur[j]})
			j++
		}
	}
	return edits
}

// editCosts returns a function that gives the number of edits that turn old[i:] into cur[j:]. For lists that are too
// long to compare, the function returns a constant.
func editCosts[E comparable](old, cur []E) func(i, j int) int32 {
	width := len(cur) + 1
	if int64(len(old))*int64(len(cur)) > maxDiffCells {
		return func(int, int) int32 { return 0 }
	}
	table := make([]int32, (len(old)+1)*width)
	for i := len(old); i >= 0; i-- {
		for j := len(cur); j >= 0; j-- {
			at := i*width + j
			switch {
			case i == len(old) || j == len(cur):
				table[at] = int32(len(old) - i + len(cur) - j)
			case old[i] == cur[j]:
				table[at] = table[at+width+1]
			default:
				table[at] = 1 + min(table[at+width+1], table[at+width], table[at+1])
			}
		}
	}
	return func(i, j int) int32 { return table[i*width+j] }
}
