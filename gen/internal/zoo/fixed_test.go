package zoo

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"

	"github.com/netgen-go/netgen/runtime/wire"
)

// The values are declared inside the measured function, so a value that escaped to the heap would
// count as an allocation.
func TestALargeFixedLayoutKeepsItsCallersValuesOnTheStack(t *testing.T) {
	allocs := testing.AllocsPerRun(20, func() {
		var base, sent, received Arrays
		var room [2048]byte
		sent.Grid[19][29] = 5
		quantizeErr := ArraysCodec.Quantize(&sent)
		delta, appendErr := ArraysCodec.AppendDelta(room[:0], &base, &sent)
		deltaErr := ArraysCodec.DecodeDelta(&received, &base, delta)
		exact, exactErr := ArraysCodec.AppendExact(room[:0], &sent)
		decodeErr := ArraysCodec.DecodeExact(&base, exact)
		must(t, errors.Join(quantizeErr, appendErr, deltaErr, exactErr, decodeErr))
		if received != sent || base != sent {
			t.Error("the value did not survive the round trip")
		}
	})
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

// A fixed codec hides pointers to the stack from the compiler. They must still be right after the
// stack has moved, which happens here because every goroutine starts with a stack that is too small.
func TestAFixedCodecSurvivesAMovingStackAndGarbageCollection(t *testing.T) {
	var group sync.WaitGroup
	r := rand.New(rand.NewPCG(11, 12))
	for depth := range 300 {
		want := quantized(t, IntegersCodec, random[Integers](r))
		group.Go(func() {
			atDepth(depth, func() {
				sent := *want
				var received Integers
				delta, appendErr := IntegersCodec.AppendDelta(nil, nil, &sent)
				err := errors.Join(appendErr, IntegersCodec.DecodeDelta(&received, nil, delta))
				if err != nil || received != *want {
					t.Errorf("got %v and %v, want %v", received, err, *want)
				}
			})
		})
		if depth%50 == 0 {
			group.Go(runtime.GC)
		}
	}
	group.Wait()
}

// atDepth calls run below the given number of stack frames.
func atDepth(frames int, run func()) {
	if frames == 0 {
		run()
		return
	}
	atDepth(frames-1, run)
}

// A game may store a codec, or its address, in the interface.
var _, _ wire.Codec[Floats] = FloatsCodec, &FloatsCodec
