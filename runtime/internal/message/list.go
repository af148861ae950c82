package message

import (
	"iter"

	"github.com/netgen-go/netgen/runtime/wire"
)

// List writes a list of rising numbers, such as slots or channels. Each number goes as its distance from the one
// before, and a distance of zero ends the list. The caller writes whatever belongs to a number straight after it.
// The zero List is at the start of a list.
type List struct {
	// next is one more than the last number that was written.
	next int
}

// Add writes a number, which must be higher than the last.
func (l *List) Add(w *wire.Writer, number int) {
	w.Count(uint64(number + 1 - l.next))
	l.next = number + 1
}

// End ends the list, and makes l ready for another.
func (l *List) End(w *wire.Writer) {
	w.Count(0)
	l.next = 0
}

// ReadList visits the numbers that a [List] wrote. A number that is not below limit makes the reader fail.
func ReadList(r *wire.Reader, limit int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for number := r.Next(-1, limit); number < limit; number = r.Next(number, limit) {
			if !yield(number) {
				return
			}
		}
	}
}
