package wire

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"testing"
)

func TestBitsCountsAndTextRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var w Writer
		width := random.UintN(65)
		bits := random.Uint64() >> (64 - width)
		count := min(random.Uint64()>>random.UintN(64), math.MaxUint64-1)
		signed := int64(random.Uint64()) >> random.UintN(64)
		w.Bits(bits, width)
		before := w.Len()
		w.Count(count)
		if w.Len()-before != CountBits(count) {
			t.Fatalf("count %d took %d bits, not %d", count, w.Len()-before, CountBits(count))
		}
		w.Int(signed)
		w.Text("é")
		w.Bool(true)
		r := ReaderOn(w.Bytes())
		if r.Bits(width) != bits || r.Count() != count || r.Int() != signed || r.Text(2, "") != "é" || !r.Bool() ||
			r.Finish() != nil {
			t.Fatalf("%d bits of %d, count %d, int %d: %v", width, bits, count, signed, r.Err())
		}
	}
}

// The tables must agree with the plain code on every width and every pattern of zeros.
func TestShortPathMatchesTheGeneralOne(t *testing.T) {
	values := []uint32{0}
	for width := range escape - 1 {
		values = append(values, 1<<width-1, -(uint32(1) << width))
	}
	for _, x := range values {
		for _, y := range values {
			for _, z := range values {
				fast := WriterOn(make([]byte, 32))
				slow := WriterOn(make([]byte, 32))
				fast.Put(Short1(Reach(x), x))
				fast.Put(Short2(Reach(x)|Reach(y), x, y))
				fast.Put(Short3(Reach(x)|Reach(y)|Reach(z), x, y, z))
				slow.PutNarrow(x)
				slow.PutNarrow(x, y)
				slow.PutNarrow(x, y, z)
				if fast.Len() != slow.Len() || !bytes.Equal(fast.Bytes(), slow.Bytes()) {
					t.Fatalf("%d %d %d: % x and % x", int32(x), int32(y), int32(z), fast.Bytes(), slow.Bytes())
				}
				r := ReaderOn(fast.Bytes())
				a, _ := r.Short1(r.Peek())
				b, c, _ := r.Short2(r.Peek())
				d, e, f, _ := r.Short3(r.Peek())
				if got := [...]uint32{a, b, c, d, e, f}; got != [...]uint32{x, x, y, x, y, z} || r.Finish() != nil {
					t.Fatalf("%d %d %d: read %d", x, y, z, got)
				}
			}
		}
	}
}

func TestSpliceCopiesBitsToAnyOffset(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var src, spliced, direct Writer
		n := r.IntN(260)
		offset := uint(r.IntN(8))
		spliced.Reserve(r.IntN(400))
		spliced.Bits(1<<offset-1, offset)
		direct.Bits(1<<offset-1, offset)
		src.Bits(0xff, 8)
		for i := range n + r.IntN(200) {
			bit := r.IntN(2) == 0
			src.Bool(bit)
			if i < n {
				direct.Bool(bit)
			}
		}
		spliced.Splice(&src, 1, n)
		if r.IntN(2) == 0 {
			spliced.Count(9)
			direct.Count(9)
		}
		if !bytes.Equal(spliced.Bytes(), direct.Bytes()) {
			t.Fatalf("%d bits after %d: % x, want % x", n, offset, spliced.Bytes(), direct.Bytes())
		}
	}
}

func TestReaderKeepsItsFirstError(t *testing.T) {
	r := ReaderOn([]byte{0xff})
	r.Bits(9)
	r.Refuse("X", ErrRange)
	if err := r.Finish(); !errors.Is(err, ErrMalformed) || errors.Is(err, ErrRange) {
		t.Errorf("got %v, want the overrun", err)
	}
}

func TestDuplicateMapKeysAreRefused(t *testing.T) {
	r := ReaderOn(nil)
	m := map[int]int{1: 1}
	v := 2
	AddEntry(&r, m, 1, &v)
	if !errors.Is(r.Err(), ErrMalformed) {
		t.Errorf("got %v", r.Err())
	}
}
