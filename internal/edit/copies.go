package edit

import (
	"math/bits"
)

// stretch is a part of the new blob that need not be sent, because the earlier blob has the same bits.
type stretch struct {
	// start and stop are positions in the new blob.
	start, stop int
	// shift is the stretch's position in the earlier blob minus start.
	shift int
}

// copySearch finds the stretches that a new blob shares with an earlier one, from the first bit to the last. It takes
// the best stretch that it can find at each point, so the result is short but not always the shortest.
//
// Its time is linear in the size of the blobs. It has an allowance of comparisons, and once that is spent it looks only
// for long stretches.
type copySearch struct {
	blob, base bitString
	index      baseIndex
	// found lists the stretches so far, in order.
	found []stretch
	// done is where the last stretch stops.
	done int
	// shift is the shift of the last stretch.
	shift int
	// rounds counts the searches for a stretch.
	rounds int

	// best is the best candidate for the next stretch.
	best stretch
	// bestGain is how many bits best would save. It is zero if there is no candidate.
	bestGain int

	// tries is how many more places may be compared in a thorough search.
	tries int
	// nearbyTries is how many more places tryNearbyShifts may compare.
	nearbyTries int
	// rewards is how many more tries may be earned by finding stretches.
	rewards int
	// backtrack is how many more bits may be compared to replace stretches that have been found already.
	backtrack int
}

const (
	// minStretch is the fewest bits from a place onwards that must be the same for the place to be a candidate.
	minStretch = 16
	// longStretch is the length at which a stretch is very unlikely to be a coincidence.
	longStretch = 512
	// maxChange is the longest change, in bits, that tryUnmoved looks past.
	maxChange = 128
	// maxNearby is the most bits of inserted or removed elements that tryNearbyShifts looks for.
	maxNearby = 512
	// quickRounds is the number of rounds in which a long stretch that has not moved is taken with no more search.
	quickRounds = 8
	// maxRewards is the most tries that a search can earn. It is enough for a shuffle of about 10,000 elements.
	maxRewards = 1 << 20
	// coarseStride is the distance in bits between the places that are looked up once the allowance is spent.
	coarseStride = 257
)

// run returns the stretches, which are valid until the next call. A frugal search has a much smaller allowance.
func (s *copySearch) run(blob, base bitString, isFrugal bool) []stretch {
	*s = copySearch{blob: blob, base: base, index: s.index, found: s.found[:0], backtrack: 2 * blob.length()}
	if isFrugal {
		s.tries = 128 + len(blob)/8
	} else {
		// Small blobs get more tries for each byte, because they are the ones in which a short stretch matters.
		const smallBlob = 8 << 10
		s.tries = len(blob)/2 + 6*min(len(blob), smallBlob)
		s.nearbyTries = min(s.tries/4, 64*maxNearby)
		s.rewards = maxRewards
	}
	s.index.isBuilt = false
	for len(base) > 0 && s.findNext() {
		s.acceptBest()
	}
	s.blob = nil
	s.base = nil
	return s.found
}

// findNext sets s.best to the next stretch, and reports whether there is one.
func (s *copySearch) findNext() bool {
	s.best = stretch{}
	s.bestGain = 0
	s.rounds++
	s.tryUnmoved()
	isSettled := s.bestGain >= longStretch && s.rounds <= quickRounds ||
		s.bestGain > 0 && (s.best.stop == s.blob.length() || s.tries <= 0)
	if isSettled {
		return true
	}
	if s.nearbyTries > 0 {
		s.tryNearbyShifts()
	}
	s.tryIndexed()
	return s.bestGain > 0
}

// tryUnmoved looks for the end of a change that has left the size of the element as it was.
func (s *copySearch) tryUnmoved() {
	for at := s.done; at <= s.done+maxChange && s.bestGain == 0; at += 8 {
		s.try(at, s.shift)
	}
}

// tryNearbyShifts looks for the end of a short insertion or removal. The index can miss that in a blob whose elements
// have only a few different values.
func (s *copySearch) tryNearbyShifts() {
	// An element may have changed at the same place, so start a little further on.
	at := s.done + 32
	for size := 1; size <= min(maxNearby, len(s.blob)); size++ {
		s.try(at, s.shift+size)
		s.try(at+size, s.shift-size)
		s.nearbyTries -= 2
	}
}

// tryIndexed looks up one place after another in the index, until a little after the start of the best stretch.
func (s *copySearch) tryIndexed() {
	for at := s.done; at+minStretch <= s.blob.length(); at += s.strideAt(at) {
		if s.bestGain > 0 && at >= s.best.start+minIndexStride {
			return
		}
		if !s.index.isBuilt {
			s.index.build(s.base)
		}
		s.try(at, s.shift)
		if s.tries > 0 {
			s.try(at, s.index.byShortHash.get(s.blob.shortHash(at))-at)
		}
		if at+longHashBits <= s.blob.length() {
			s.try(at, s.index.byLongHash.get(s.blob.longHash(at))-at)
		}
	}
}

// strideAt returns the distance to the next place to look up. It grows while nothing is found, so that new data is
// passed over quickly. It is always odd: see [baseIndex.build].
func (s *copySearch) strideAt(at int) int {
	if s.tries <= 0 {
		return coarseStride
	}
	return min((at-s.done)/128|1, coarseStride)
}

// try makes the stretch through a position the best one, if it would save more bits than the best so far.
func (s *copySearch) try(at, shift int) {
	s.tries--
	if !s.sameAt(at, shift) {
		return
	}
	// This test spares measuring many stretches that all end in the same place, as those in a run of one value do.
	if s.bestGain > 0 && at < s.best.stop && !s.sameAt(s.best.stop-minStretch+1, shift) {
		return
	}
	candidate := stretch{
		start: at - sameBefore(s.blob, at, s.base, at+shift, at-s.done),
		stop:  at + sameAfter(s.blob, at, s.base, at+shift),
		shift: shift,
	}
	s.tries -= (candidate.stop - candidate.start) / longStretch
	if gain := candidate.stop - candidate.start - s.costOf(candidate); gain > s.bestGain {
		s.best = candidate
		s.bestGain = gain
	}
}

// sameAt reports whether minStretch bits at a position are the same as those of the earlier blob at a shift.
func (s *copySearch) sameAt(at, shift int) bool {
	from := at + shift
	if from < 0 || from+minStretch > s.base.length() || at+minStretch > s.blob.length() {
		return false
	}
	return uint16(s.blob.word(at)^s.base.word(from)) == 0
}

// costOf estimates the bits that it takes to send a stretch. A change of shift counts twice, because the next stretch
// often has to change it back.
func (s *copySearch) costOf(candidate stretch) int {
	const stepBits = 14
	cost := stepBits + bits.Len(uint(candidate.stop-candidate.start))
	if change := candidate.shift - s.shift; change != 0 {
		cost += 2 * (4 + bits.Len(uint(max(change, -change))))
	}
	return cost
}

// acceptBest adds s.best to the stretches. If it also covers earlier stretches, it replaces them. That corrects any
// wrong guesses that were made before the right shift was found.
func (s *copySearch) acceptBest() {
	// A search that is saving bits earns the right to go on.
	reward := min(s.bestGain, maxChange, s.rewards)
	s.rewards -= reward
	s.tries += reward

	next := s.best
	if next.start == s.done {
		further := sameBefore(s.blob, next.start, s.base, next.start+next.shift, s.backtrack)
		s.backtrack -= further
		next.start -= further
	}
	for len(s.found) > 0 {
		last := s.found[len(s.found)-1]
		if next.start >= last.stop || next.start-last.start > s.costOf(last) {
			next.start = max(next.start, last.stop)
			break
		}
		s.found = s.found[:len(s.found)-1]
	}
	s.found = append(s.found, next)
	s.done = next.stop
	s.shift = next.shift
}
