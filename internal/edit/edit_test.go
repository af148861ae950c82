package edit

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/netgen-go/netgen/runtime/wire"
)

// pack returns the blob of a slice whose elements each take the given number of bits.
func pack(elements []uint64, width uint) []byte {
	var w wire.Writer
	w.Count(uint64(len(elements)) + 1)
	for _, element := range elements {
		w.Bits(element, width)
	}
	return bytes.Clone(w.Bytes())
}

func randomElements(random *rand.Rand, count int, values uint64) []uint64 {
	elements := make([]uint64, count)
	for i := range elements {
		elements[i] = random.Uint64N(values)
	}
	return elements
}

func encode(blob, base []byte) *wire.Writer {
	w := &wire.Writer{}
	encoder := Encoder{Cache: &Cache{}, Room: math.MaxInt32}
	encoder.WriteBlob(w, blob, base)
	return w
}

// roundTrip checks that a blob arrives, that skipping it reads as far as decoding it, and returns its size in bytes.
func roundTrip(t *testing.T, blob, base []byte) int {
	t.Helper()
	w := encode(blob, base)
	before := bytes.Clone(base)
	decoder := Decoder{Room: len(blob), MaxBlob: len(blob)}
	r := wire.ReaderOn(w.Bytes())
	got := decoder.ReadBlob(&r, base)
	if err := r.Finish(); err != nil || !bytes.Equal(got, blob) || r.Pos() != w.Len() {
		t.Fatalf("from %x\nwant %x\n got %x, %v", base, blob, got, err)
	}
	if !bytes.Equal(base, before) {
		t.Fatal("the baseline was modified")
	}
	skipping := wire.ReaderOn(w.Bytes())
	decoder.SkipBlob(&skipping)
	if skipping.Pos() != w.Len() {
		t.Fatalf("skipping read %d bits of %d", skipping.Pos(), w.Len())
	}
	if whole := 1 + wire.CountBits(uint64(len(blob))) + 7 + 8*len(blob); w.Len() > whole {
		t.Fatalf("it took %d bits, and whole it takes at most %d", w.Len(), whole)
	}
	return len(w.Bytes())
}

// editRandomly makes one change of a random kind.
func editRandomly(random *rand.Rand, elements []uint64, values uint64) []uint64 {
	start := random.IntN(len(elements) + 1)
	stop := min(start+random.IntN(1<<random.IntN(8)), len(elements))
	switch random.IntN(6) {
	case 0:
		return slices.Insert(elements, start, randomElements(random, random.IntN(20), values)...)
	case 1:
		return slices.Delete(elements, start, stop)
	case 2:
		moved := slices.Clone(elements[start:stop])
		elements = slices.Delete(elements, start, stop)
		return slices.Insert(elements, random.IntN(len(elements)+1), moved...)
	case 3:
		return slices.Insert(elements, start, slices.Repeat(randomElements(random, 1+random.IntN(3), values), 100)...)
	case 4:
		slices.Reverse(elements[start:stop])
	default:
		copy(elements[start:], randomElements(random, 1, values))
	}
	return elements
}

func TestRandomEditsArrive(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		width := 1 + random.UintN(60)
		values := uint64(1) << (1 + random.UintN(width))
		elements := randomElements(random, random.IntN(1<<random.IntN(11)), values)
		var base []byte
		for range 10 {
			for range 1 + random.IntN(1<<random.IntN(5)) {
				elements = editRandomly(random, elements, values)
			}
			blob := pack(elements, width)
			roundTrip(t, blob, base)
			base = blob
		}
		roundTrip(t, nil, base)
	}
}

func TestAnEditCostsAboutItsOwnSize(t *testing.T) {
	const count = 5000
	edits := []struct {
		name string
		// places is the number of places that change, and added the number of elements that are new.
		places, added int
		do            func(v []uint64) []uint64
	}{
		{"set one", 1, 1, func(v []uint64) []uint64 { v[2345] ^= 1; return v }},
		{"set twenty", 20, 20, func(v []uint64) []uint64 {
			for i := range 20 {
				v[i*241] ^= 1
			}
			return v
		}},
		{"append", 2, 1, func(v []uint64) []uint64 { return append(v, 1) }},
		{"insert at the front", 1, 1, func(v []uint64) []uint64 { return slices.Insert(v, 0, 1) }},
		{"roll", 2, 1, func(v []uint64) []uint64 { return append(v[1:], 1) }},
		{"remove two far apart", 3, 0, func(v []uint64) []uint64 {
			return slices.Delete(slices.Delete(v, 4000, 4001), 1000, 1003)
		}},
		{"insert and remove", 2, 1, func(v []uint64) []uint64 {
			return slices.Insert(slices.Delete(v, 4000, 4001), 1000, 1)
		}},
		{"remove a third", 2, 0, func(v []uint64) []uint64 { return slices.Delete(v, 1000, 2700) }},
		{"swap the halves", 2, 0, func(v []uint64) []uint64 { return slices.Concat(v[2500:], v[:2500]) }},
		{"fill a thousand", 2, 1, func(v []uint64) []uint64 {
			copy(v[700:], slices.Repeat([]uint64{1}, 1000))
			return v
		}},
	}
	for _, width := range []uint{1, 3, 8, 11, 16, 32, 53} {
		for _, values := range []uint64{min(4, uint64(1)<<width), 1 << width} {
			for _, edit := range edits {
				elements := randomElements(rand.New(rand.NewPCG(uint64(width), values)), count, values)
				base := pack(elements, width)
				size := roundTrip(t, pack(edit.do(elements), width), base)
				if most := 4 + 9*edit.places + edit.added*int(width+7)/8; size > most {
					t.Errorf("%s, with %d values in %d bits: %d bytes; want at most %d",
						edit.name, values, width, size, most)
				}
			}
		}
	}
}

func TestRunsAreCheapFromZero(t *testing.T) {
	const runs = 40
	for _, width := range []uint{1, 2, 8, 11, 16, 37, 56} {
		random := rand.New(rand.NewPCG(uint64(width), 0))
		var elements []uint64
		for range runs {
			elements = append(elements, slices.Repeat(randomElements(random, 1, 1<<width), 200+random.IntN(999))...)
		}
		if size, most := roundTrip(t, pack(elements, width), nil), runs*(7+int(width)/8); size > most {
			t.Errorf("runs of %d bits: %d bytes; want at most %d", width, size, most)
		}
	}
}

func TestAnInsertionAmongRunsIsNotSentAtEveryBoundary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var tiles []uint64
	for range 200 {
		tiles = append(tiles, slices.Repeat(randomElements(random, 1, 4), 100+random.IntN(400))...)
	}
	base := pack(tiles, 8)
	if size := roundTrip(t, pack(slices.Insert(tiles, 300, 9, 9, 9), 8), base); size > 24 {
		t.Errorf("%d bytes", size)
	}
}

func TestTheSearchDoesLinearWork(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, values := range []uint64{2, 16, 1 << 48} {
		elements := randomElements(random, 20_000, values)
		base := pack(elements, 48)
		random.Shuffle(len(elements), func(i, j int) { elements[i], elements[j] = elements[j], elements[i] })
		blob := pack(elements, 48)
		var search copySearch
		for _, isFrugal := range []bool{false, true} {
			search.run(blob, base, isFrugal)
			if overdraft := -search.tries; overdraft > 3*len(blob) {
				t.Errorf("a shuffle of %d bytes made %d comparisons beyond its allowance", len(blob), overdraft)
			}
		}
		roundTrip(t, blob, base)
	}
}

func TestEncodersShareTheEditsOfOnePair(t *testing.T) {
	elements := randomElements(rand.New(rand.NewPCG(3, 3)), 1000, 1<<20)
	base := pack(elements, 20)
	blob := pack(elements[1:], 20)
	want := encode(blob, base).Bytes()

	var cache Cache
	encoders := make([]Encoder, 8)
	var running sync.WaitGroup
	for i := range encoders {
		encoders[i] = Encoder{Cache: &cache, Room: len(blob)}
		running.Go(func() {
			var w wire.Writer
			encoders[i].WriteBlob(&w, blob, base)
			if !bytes.Equal(w.Bytes(), want) {
				t.Errorf("encoder %d wrote %x; want %x", i, w.Bytes(), want)
			}
		})
	}
	running.Wait()
	searches := 0
	for i := range encoders {
		searches += min(encoders[i].finder.copies.rounds, 1)
	}
	if searches != 1 {
		t.Errorf("%d encoders searched", searches)
	}
}

func TestABlobGoesWholeOnceTheRoomIsUsedUp(t *testing.T) {
	blob := make([]byte, 1000)
	encoder := Encoder{Cache: &Cache{}, Room: 2500}
	decoder := Decoder{Room: 2500, MaxBlob: 1000}
	var w wire.Writer
	for range 3 {
		encoder.WriteBlob(&w, blob, nil)
	}
	if size := len(w.Bytes()); size < 1000 || size > 1030 {
		t.Errorf("two runs and one whole blob took %d bytes", size)
	}
	r := wire.ReaderOn(w.Bytes())
	for range 3 {
		if got := decoder.ReadBlob(&r, nil); !bytes.Equal(got, blob) {
			t.Fatal(r.Err())
		}
	}
}

func TestBadEditsAreRefused(t *testing.T) {
	base := []byte("0123456789")
	for name, bad := range map[string]struct {
		growth  int64
		literal uint64
		step    step
	}{
		"a negative size":           {growth: -11, step: step{action: end}},
		"an unfinished value":       {step: step{action: end}},
		"too long a literal":        {growth: -10, literal: 1, step: step{action: end}},
		"a copy before the start":   {step: step{shiftChange: -1}},
		"a copy past the end":       {growth: 1},
		"a copy that overfills":     {growth: -1, step: step{length: 80}},
		"a negative length":         {step: step{length: -8}},
		"a shift that overflows":    {literal: 1, step: step{shiftChange: math.MaxInt64}},
		"a period before the start": {literal: 4, step: step{action: repeat, period: 5}},
	} {
		var w wire.Writer
		w.Bool(true)
		w.Int(bad.growth)
		w.Count(bad.literal)
		w.Bits(0, uint(bad.literal))
		bad.step.write(&w)
		r := wire.ReaderOn(w.Bytes())
		(&Decoder{Room: 100, MaxBlob: 100}).ReadBlob(&r, base)
		if !errors.Is(r.Err(), wire.ErrMalformed) {
			t.Errorf("%s: %v", name, r.Err())
		}
	}
}

func TestAHugeRunIsRefusedBeforeItIsAllocated(t *testing.T) {
	const size = 16 << 20
	input := encode(make([]byte, size), nil).Bytes()
	for _, decoder := range []Decoder{{Room: size - 1, MaxBlob: size}, {Room: size, MaxBlob: size - 1}} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		r := wire.ReaderOn(input)
		decoder.ReadBlob(&r, nil)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; !errors.Is(r.Err(), errSize) || allocated > 1<<20 {
			t.Errorf("%+v allocated %d bytes, and then said %v", decoder, allocated, r.Err())
		}
	}
}

func FuzzReadBlob(f *testing.F) {
	base := []byte("the quick brown fox jumps over the lazy dog")
	f.Add(encode([]byte("the lazy dog jumps over the quick brown fox"), base).Bytes(), base)
	f.Add(encode(bytes.Repeat([]byte("abc"), 99), nil).Bytes(), []byte{})
	f.Fuzz(func(t *testing.T, input, base []byte) {
		const room = 1 << 12
		decoder := Decoder{Room: room, MaxBlob: room}
		r := wire.ReaderOn(input)
		blob := decoder.ReadBlob(&r, base)
		skipping := wire.ReaderOn(input)
		decoder.SkipBlob(&skipping)
		if len(blob) > max(room, len(input)) || r.Err() == nil && skipping.Pos() != r.Pos() {
			t.Fatalf("it made %d bytes from %d bits, and skipped %d", len(blob), r.Pos(), skipping.Pos())
		}
	})
}

func FuzzRoundTrip(f *testing.F) {
	f.Add([]byte("aaaaaaaaaaaaaaaaaaaaaaaabcbcbcbcbcbcbcbcbcbcbcbc"), []byte("bcbcbcbcbcbcaaaaaaaaaaaaaaaaaaaaaaaaa"))
	f.Fuzz(func(t *testing.T, blob, base []byte) { roundTrip(t, blob, base) })
}

func BenchmarkWriteBlob(b *testing.B) {
	for _, count := range []int{10, 1000, 10_000, 100_000} {
		random := rand.New(rand.NewPCG(4, 4))
		elements := randomElements(random, count, 1<<56)
		base := pack(elements, 56)
		inserted := pack(slices.Insert(slices.Clone(elements), count/2, 1), 56)
		random.Shuffle(count, func(i, j int) { elements[i], elements[j] = elements[j], elements[i] })
		for _, edit := range []struct {
			name       string
			blob, base []byte
		}{
			{"insert", inserted, base},
			{"shuffle", pack(elements, 56), base},
			{"alike", pack(randomElements(random, 7*count, 4), 8), pack(randomElements(random, 7*count, 4), 8)},
			{"join", base, nil},
		} {
			b.Run(fmt.Sprint(edit.name, "/", count), func(b *testing.B) {
				encoder := Encoder{Cache: &Cache{}}
				var w wire.Writer
				for b.Loop() {
					w.Reset()
					encoder.Cache.Clear()
					encoder.Room = math.MaxInt32
					encoder.WriteBlob(&w, edit.blob, edit.base)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(len(edit.blob)), "ns/byte")
				b.ReportMetric(float64(len(w.Bytes()))/float64(len(edit.blob)), "of-whole")
			})
		}
	}
}
