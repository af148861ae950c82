package wire

import "unsafe"

// This file lets [FixedCodec] share one copy of its code among all structs, and keep its memory on
// the stack while it calls the function values in a [Layout].

// erasedLayout stands for the [Layout] of any struct. A Layout mentions its type parameter only as
// a pointer argument of its functions, so every Layout has the same fields and calling convention.
type erasedLayout = Layout[erasedStruct]

// erasedStruct stands for the user's struct. A pointer to it is passed on and never dereferenced.
type erasedStruct struct{}

// erasedValue returns a pointer to the user's struct as an argument for an [erasedLayout].
func erasedValue(v unsafe.Pointer) *erasedStruct { return noEscape((*erasedStruct)(v)) }

// scratch is a zeroed array on the caller's stack, whose type has been erased.
type scratch struct {
	start unsafe.Pointer
	// size is the size of the array in bytes.
	size uintptr
}

func (s scratch) words() []uint32 { return unsafe.Slice((*uint32)(s.start), s.size/4) }

func (s scratch) bytes() []byte { return unsafe.Slice((*byte)(s.start), s.size) }

// noEscape returns p in a way that the compiler's escape analysis cannot follow. Without it, the
// compiler moves a variable to the heap when the variable's address is passed to a function value.
// To the garbage collector the result is an ordinary pointer. It must not be stored on the heap, and
// must not outlive *p.
//
// The pointer is copied through a uintptr, which would go stale if the stack moved. The stack moves
// only during a call, and the directive stops the race detector's build from adding a call here.
//
//go:nocheckptr
func noEscape[T any](p *T) *T {
	address := uintptr(unsafe.Pointer(p))
	return *(**T)(unsafe.Pointer(&address))
}
