package replicate

import (
	"math/bits"
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/bitset"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

// sharedRecords lets a batch of clients share encoded records. Two clients are sent the same bits for an entity if both
// see just its public fields (see [track.plain]) and both have the same baselines.
//
// All the clients of the batch first request their records. [encoder.encodeShared] then encodes each distinct record
// once, in order of entity index. That order reads the cells and their histories from one end of memory to the other,
// which is much quicker than fetching them in the order of each client's slots.
type sharedRecords struct {
	// pairs lists the distinct baselines that have been requested. Pair number n is pairs[n-1].
	pairs []message.Baselines
	// pairNumbers gives the number of each pair in pairs, by the ages of its newer and its older baseline.
	pairNumbers pairTable
	// byFarAge has a table like pairNumbers for each age of a far baseline. A table is nil until it is needed.
	byFarAge [limits.History]*pairTable
	// requested holds the index of each entity that has a request.
	requested bitset.Set
	// indexes is scratch memory for the members of requested.
	indexes []int
	// entities is indexed by entity index.
	entities []sharedEntity
	// spans locates the encoded records, in order of entity index and then of pair number.
	spans []recordSpan
}

type pairTable [limits.History][limits.History]pairNumber

// pairNumber stands for a pair of baselines, together with any far baseline, within one batch.
type pairNumber uint8

const (
	// notShared is the pair number of a record that is encoded for its client alone.
	notShared pairNumber = 0
	// maxPairs is the highest pair number that [sharedEntity.pairs] has a bit for. Clients have only a few pairs in
	// common, because the pair follows from the round trip. Records with any further pair are not shared.
	maxPairs = 63
)

type sharedEntity struct {
	// pairs has bit n set if the entity's record for pair number n is shared.
	pairs uint64
	// firstSpan is the index in [sharedRecords.spans] of the entity's first record.
	firstSpan int
}

// recordSpan is where a record lies in [encoder.records].
type recordSpan struct {
	// offset is in bytes.
	offset int32
	// bits is the record's size.
	bits int32
}

// reset forgets every request and record. Later requests must be for entity indexes below entityCount.
func (s *sharedRecords) reset(entityCount int) {
	for index := range s.requested.All() {
		s.entities[index].pairs = 0
	}
	s.requested.Clear()
	s.entities = append(s.entities, make([]sharedEntity, entityCount-len(s.entities))...)
	s.pairs = s.pairs[:0]
	clear(s.pairNumbers[:])
	for _, table := range s.byFarAge {
		if table != nil {
			clear(table[:])
		}
	}
	s.spans = s.spans[:0]
}

// numberOf returns the number of a pair of baselines for a record of snapshot now, or notShared if no number is left.
func (s *sharedRecords) numberOf(from message.Baselines, now timeline.Snapshot) pairNumber {
	return s.numberIn(&s.pairNumbers, from, now)
}

// numberWithFar is like numberOf, for baselines that may include a far one.
func (s *sharedRecords) numberWithFar(from message.Baselines, now timeline.Snapshot) pairNumber {
	if from.Far == 0 {
		return s.numberOf(from, now)
	}
	table := &s.byFarAge[now-from.Far]
	if *table == nil {
		*table = &pairTable{}
	}
	return s.numberIn(*table, from, now)
}

func (s *sharedRecords) numberIn(table *pairTable, from message.Baselines, now timeline.Snapshot) pairNumber {
	number := &table[ageOf(from.Newer, now)][ageOf(from.Older, now)]
	if *number == notShared && len(s.pairs) < maxPairs {
		s.pairs = append(s.pairs, from)
		*number = pairNumber(len(s.pairs))
	}
	return *number
}

// ageOf returns how many snapshots old a baseline is, or zero if there is no baseline.
func ageOf(baseline, now timeline.Snapshot) uint64 {
	if baseline == 0 {
		return 0
	}
	return uint64(now - baseline)
}

// request asks for the records that one client can share.
func (s *sharedRecords) request(records []dueRecord) {
	for _, r := range records {
		if r.pair != notShared {
			s.entities[r.entityIndex].pairs |= 1 << (r.pair & maxPairs)
			s.requested.Add(int(r.entityIndex))
		}
	}
}

// find returns where a record is. The span's size is zero if the record is not among the shared records.
func (s *sharedRecords) find(r dueRecord) recordSpan {
	shared := &s.entities[r.entityIndex]
	bit := uint64(1) << (r.pair & maxPairs)
	if shared.pairs&bit == 0 {
		return recordSpan{}
	}
	return s.spans[shared.firstSpan+bits.OnesCount64(shared.pairs&(bit-1))]
}

// encodeShared encodes the requested records. It stops after maxBits, which is all that the batch can be sent, so that
// clients with small budgets and large views cause little wasted work.
func (e *encoder) encodeShared(maxBits int) {
	s := &e.shared
	s.indexes = slices.AppendSeq(s.indexes[:0], s.requested.All())
	// If the batch needs most of the moving entities, the processor fetches ahead by itself, and does that better.
	isSparse := 4*len(s.indexes) < 3*e.viewers.moved.Len()
	for chunk := range slices.Chunk(s.indexes, entitiesPerPrefetch) {
		if isSparse && e.records.Len() < maxBits {
			e.prefetch(chunk)
		}
		for _, index := range chunk {
			shared := &s.entities[index]
			if e.records.Len() >= maxBits {
				shared.pairs = 0
			}
			shared.firstSpan = len(s.spans)
			for pairs := shared.pairs; pairs != 0; pairs &= pairs - 1 {
				start := e.beginSpan()
				e.writePlainRecord(&e.records, index, s.lowest(pairs))
				s.spans = append(s.spans, e.endSpan(start))
			}
		}
	}
}

// lowest returns the baselines for the lowest bit of a mask like [sharedEntity.pairs].
func (s *sharedRecords) lowest(pairs uint64) message.Baselines {
	return s.pairs[bits.TrailingZeros64(pairs)-1]
}

// entitiesPerPrefetch is small enough for what is prefetched to stay in the processor's fastest cache.
const entitiesPerPrefetch = 32

// prefetch reads one word from each cache line that encoding some entities' shared records will need. In loops as short
// as these, the processor waits for many lines at once, and not for each line in turn.
func (e *encoder) prefetch(indexes []int) {
	s := &e.shared
	sum := e.prefetched
	for _, index := range indexes {
		if cell := e.viewers.soleCell[index]; cell != nil {
			sum += cell.Prefetch()
		}
	}
	for _, index := range indexes {
		cell := e.viewers.soleCell[index]
		for pairs := s.entities[index].pairs; pairs != 0 && cell != nil; pairs &= pairs - 1 {
			from := s.lowest(pairs)
			sum += cell.PrefetchLanes(from.Newer, from.Older)
		}
	}
	e.prefetched = sum
}

// beginSpan starts a record in e.records, and returns the bit at which the record starts.
func (e *encoder) beginSpan() (start int) {
	e.records.Align()
	return e.records.Len()
}

func (e *encoder) endSpan(start int) recordSpan {
	return recordSpan{offset: int32(start / 8), bits: int32(e.records.Len() - start)}
}
