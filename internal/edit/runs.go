package edit

import (
	"math/bits"

	"github.com/netgen-go/netgen/runtime/wire"
)

// run is a part of a blob in which each bit is the same as the bit one period before it.
type run struct {
	start, stop int
	period      int
}

// runStride is the distance in bits between the places at which a search for runs looks. Two such places in a run have
// the same bits once they are a whole number of periods apart, so the search finds a run of any period.
const runStride = 16

// maxPeriod is the greatest distance in bits between two such places.
const maxPeriod = 1 << 13

// runSearch finds the runs of one value in a part of a blob.
type runSearch struct {
	blob bitString
	// stop is the end of the part that is being searched.
	stop int
	// seen holds the last place that had each word.
	seen hashTable
}

// begin starts the search of a part of a blob.
func (s *runSearch) begin(blob bitString, start, stop int) {
	s.blob = blob[:(stop+7)/8]
	s.stop = stop
	s.seen.reset(min(stop-start, 2*maxPeriod) / runStride)
}

// next returns the first run that starts at or after a position, and that is worth sending as a run.
func (s *runSearch) next(from int) (found run, ok bool) {
	// failed is the last run that was too short. Inside it only much shorter periods are tried, so that its bits are
	// not compared again and again.
	var failed run
	for at := (from + runStride - 1) / runStride * runStride; at+wordBits <= s.stop; at += runStride {
		word := s.blob.word(at)
		earlier := s.seen.get(mix(word))
		s.seen.set(mix(word), at)
		period := at - earlier
		if earlier < 0 || period <= 0 || period > maxPeriod || s.blob.word(earlier) != word {
			continue
		}
		if at+wordBits <= failed.stop && 2*period > failed.period {
			continue
		}
		found = s.measure(from, at, period)
		length := found.stop - found.start
		if length >= found.period && length > wire.CountBits(uint64(found.period))+bits.Len(uint(length))+32 {
			return found, true
		}
		failed = found
	}
	return run{}, false
}

// measure returns the run through position at, which starts no earlier than from. The period that it is given is a
// multiple of runStride, and so may be several times the real period.
func (s *runSearch) measure(from, at, period int) run {
	stop := min(at+sameAfter(s.blob, at, s.blob, at-period), s.stop)
	if stop-at < period/2 {
		return run{start: at, stop: stop, period: period} // it is too short to be worth more comparisons
	}
	for period%2 == 0 && sameBefore(s.blob, at, s.blob, at-period/2, period/2) == period/2 {
		period /= 2
	}
	return run{start: at - sameBefore(s.blob, at, s.blob, at-period, at-from), stop: stop, period: period}
}
