package browser_test

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/browser"
	"github.com/netgen-go/netgen/runtime/transport/memory"
)

// Outside a browser the WebTransport dialer always fails, so this example falls back to the second dialer.
func Example() {
	c, err := client.New(game.Protocol, client.Config{})
	if err != nil {
		panic(err)
	}
	var second memory.Listener // in a page, a websocket.Dialer
	var cause error
	c.Connect(transport.Fallback{
		First: browser.Dialer{Address: "127.0.0.1:7777"}, Second: &second,
		OnFallback: func(err error) { cause = err },
	})
	for frames := time.Tick(time.Second / 60); cause == nil; {
		c.Update(<-frames)
	}
	fmt.Println(cause)
	// Output: WebTransport needs a browser; use package quic elsewhere
}
