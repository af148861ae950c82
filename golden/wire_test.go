package golden

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
)

// TestWire records every byte of the hello game's first 400 ms, in each wire version.
func TestWire(t *testing.T) {
	compare(t, "hello.wire", recordHello(t, 1))
	compare(t, "hello.v2.wire", recordHello(t, 2))
}

func recordHello(t *testing.T, wireVersion int) []byte {
	s, err := server.New(game.Protocol, server.Config{OnJoin: game.Join, Step: game.Step})
	must(t, err)
	c, err := client.New(game.Protocol, client.Config{Token: "open sesame"})
	must(t, err)
	must(t, nettest.UseWireVersion(c, wireVersion))
	network := nettest.New(s, 1)
	start := network.Now()
	var transcript bytes.Buffer
	network.Intercept(func(p *nettest.Packet) bool {
		from := "server"
		path := "datagram"
		if p.ToServer {
			from = "client"
		}
		if p.Stream {
			path = "stream"
		}
		if len(p.Data) > 0 {
			fmt.Fprintf(&transcript, "%3d ms %s %-8s % x\n",
				network.Now().Sub(start).Milliseconds(), from, path, p.Data)
		}
		return true
	})
	network.Join(c, nettest.Link{Delay: 10 * time.Millisecond})
	network.Advance(400 * time.Millisecond)
	must(t, c.Close())
	return transcript.Bytes()
}
