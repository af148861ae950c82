//go:build js

// Command echo runs in a web page, and defines the JavaScript functions dial and echo for a test to call.
package main

import (
	"syscall/js"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/browser"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
)

const frame = 5 * time.Millisecond

func main() {
	// dial(url) opens a WebSocket. When the connection ends, window.failure is set to the error.
	js.Global().Set("dial", js.FuncOf(func(_ js.Value, args []js.Value) any {
		go func() {
			_, err := readAll(websocket.Dialer{URL: args[0].String()}.Dial())
			js.Global().Set("failure", err.Error())
		}()
		return nil
	}))
	// echo(joinAddress, url) runs echo over WebTransport, which falls back to url unless that is empty.
	js.Global().Set("echo", js.FuncOf(func(_ js.Value, args []js.Value) any {
		var dialer transport.Dialer = browser.Dialer{Address: args[0].String()}
		if url := args[1].String(); url != "" {
			dialer = transport.Fallback{First: dialer, Second: websocket.Dialer{URL: url}}
		}
		go echo(dialer)
		return nil
	}))
	select {}
}

// echo reads one connection to its end. It then opens a second connection, writes everything that it read followed by
// the first connection's final error, and closes the second connection immediately.
func echo(dialer transport.Dialer) {
	first, stream := connect(dialer)
	rest, err := readAll(first)
	second, _ := connect(dialer)
	second.Write(append(append(stream, rest...), err.Error()...))
	_ = second.Close()
}

// connect dials until the server answers with a byte, and returns what came after that byte.
func connect(dialer transport.Dialer) (transport.Conn, []byte) {
	for {
		conn := dialer.Dial()
		conn.Write([]byte("hello"))
		for range time.Tick(frame) {
			data, err := conn.Receive()
			if len(data) > 0 {
				return conn, append([]byte(nil), data[1:]...)
			}
			if err != nil {
				break
			}
		}
	}
}

// readAll returns a connection's whole stream and its final error. While reading, it echoes every datagram.
func readAll(conn transport.Conn) (stream []byte, err error) {
	for ; err == nil; time.Sleep(frame) {
		var data []byte
		data, err = conn.Receive()
		stream = append(stream, data...)
		for datagram := conn.ReceiveDatagram(); datagram != nil; datagram = conn.ReceiveDatagram() {
			conn.SendDatagram(datagram)
		}
	}
	return stream, err
}
