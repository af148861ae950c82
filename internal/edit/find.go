package edit

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/wire"
)

// finder works out edits. It holds only scratch memory, and its zero value is ready to use.
type finder struct {
	copies copySearch
	runs   runSearch
}

// write writes the edits that make blob from base.
func (f *finder) write(w *wire.Writer, blob, base bitString, isFrugal bool) {
	w.Int(int64(len(blob) - len(base)))
	out := stepWriter{w: w, blob: blob}
	shift := 0
	for _, s := range f.leaveRuns(blob, f.copies.run(blob, base, isFrugal)) {
		f.writeRuns(&out, s.start)
		out.write(s.start, s.stop, step{action: copyBase, shiftChange: int64(s.shift - shift)})
		shift = s.shift
	}
	f.writeRuns(&out, blob.length())
	if !out.isFinished {
		out.write(blob.length(), blob.length(), step{action: end})
	}
	f.runs.blob = nil
}

// leaveRuns removes the stretches that are small parts of a run, because one step sends the whole run.
func (f *finder) leaveRuns(blob bitString, stretches []stretch) []stretch {
	const few = 4
	if len(stretches) <= few {
		return stretches
	}
	f.runs.begin(blob, 0, blob.length())
	var around run
	hasRun := true
	return slices.DeleteFunc(stretches, func(s stretch) bool {
		for hasRun && around.stop <= s.start {
			around, hasRun = f.runs.next(around.stop)
		}
		overlap := min(s.stop, around.stop) - max(s.start, around.start)
		length := s.stop - s.start
		return 2*overlap > length && few*length < around.stop-around.start
	})
}

// writeRuns writes a step for each run in the bits that are still to be written before position stop.
func (f *finder) writeRuns(out *stepWriter, stop int) {
	if stop-out.done < wordBits+runStride {
		return
	}
	f.runs.begin(out.blob, out.done, stop)
	for {
		found, ok := f.runs.next(out.done)
		if !ok {
			return
		}
		out.write(found.start, found.stop, step{action: repeat, period: uint64(found.period)})
	}
}

// stepWriter writes the steps of one blob.
type stepWriter struct {
	w    *wire.Writer
	blob bitString
	// done is the number of the blob's bits that the steps so far make.
	done int
	// isFinished says that the last step has been written.
	isFinished bool
}

// write writes the bits up to position start as literals, and then a step that makes the bits from there to stop.
func (o *stepWriter) write(start, stop int, s step) {
	o.w.Count(uint64(start - o.done))
	writeBits(o.w, o.blob, o.done, start)
	s.length = int64(stop - start)
	if stop == o.blob.length() {
		s.length = untilEnd
	}
	s.write(o.w)
	o.done = stop
	o.isFinished = s.isLast()
}
