package erased_test

import (
	"testing"

	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/testing/fixture"
)

func TestAStackKeepsEachCopyInPlace(t *testing.T) {
	counters := fixture.CounterType()
	var stack erased.Stack
	var copies []erased.Value
	for n := range int32(20) {
		copies = append(copies, stack.Push(counters, &fixture.Counter{Public: n}))
	}
	for n, copied := range copies {
		fixture.Same(t, "a copy", copied.(*fixture.Counter).Public, int32(n))
	}

	var popped fixture.Counter
	stack.Pop(counters, &popped)
	fixture.Same(t, "the newest copy", popped.Public, 19)
	fixture.Same(t, "the memory of a popped copy", copies[19].(*fixture.Counter).Public, 0)
	stack.Clear(counters)
	fixture.Same(t, "a cleared copy", copies[3].(*fixture.Counter).Public, 0)
}
