//go:build js

// Command echo runs in a page: it dials the address in the page's query and sends back what it gets.
package main

import (
	"net/url"
	"strings"
	"syscall/js"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/browser"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
)

func main() {
	location := js.Global().Get("location")
	query, _ := url.ParseQuery(strings.TrimPrefix(location.Get("search").String(), "?"))
	conn := transport.Fallback{
		First:  browser.Dialer{Address: query.Get("join")},
		Second: websocket.Dialer{URL: "ws://" + location.Get("host").String() + "/play"},
	}.Dial()
	conn.Write([]byte("hello "))
	for range time.Tick(5 * time.Millisecond) {
		data, err := conn.Receive()
		if err != nil {
			return
		}
		if len(data) > 0 {
			conn.Write(data)
		}
		if datagram := conn.ReceiveDatagram(); datagram != nil {
			conn.SendDatagram(datagram)
		}
	}
}
