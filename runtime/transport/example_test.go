package transport_test

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/memory"
)

func Example() {
	closed := new(memory.Listener)
	open := new(memory.Listener)
	if err := closed.Close(); err != nil {
		panic(err)
	}
	conn := transport.Fallback{
		First:      closed,
		Second:     open,
		OnFallback: func(error) { fmt.Println("falling back") },
	}.Dial()
	conn.Write([]byte("hello"))
	if _, err := conn.Receive(); err != nil {
		panic(err)
	}
	heard, err := open.Accept().Receive()
	fmt.Println(string(heard), err)
	// Output:
	// falling back
	// hello <nil>
}
