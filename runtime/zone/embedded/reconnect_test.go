package embedded_test

import (
	"crypto/rand"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/netgen-go/netgen/runtime/zone/embedded"
	"github.com/netgen-go/netgen/runtime/zone/nats"
)

// watchService subscribes to a subject now. The returned function waits until the connection can store an entry,
// and can receive a message on that same subscription.
func watchService(t *testing.T, c *nats.Conn) (await func()) {
	heard := ""
	c.Subscribe("s", func(m []byte) { heard = string(m) })
	return func() {
		t.Helper()
		word := rand.Text()
		stored := false
		asking := false
		until(t, "NATS to serve", func(time.Time) bool {
			if !asking {
				asking = true
				c.Publish("s", []byte(word))
				c.Append(rand.Text(), nil, 0, func(_ uint64, err error) {
					stored = err == nil
					asking = false
				})
			}
			c.Poll()
			return stored && heard == word
		})
	}
}

func TestAConnectionOutlastsBeingRefused(t *testing.T) {
	options := &server.Options{JetStream: true, StoreDir: t.TempDir(), Authorization: "right"}
	s := startWith(t, options)
	awaitService := watchService(t, connect(t, nats.Options{URL: "nats://right@" + s.Addr().String()}))
	awaitService()
	setToken := func(token string) {
		changed := options.Clone()
		changed.Authorization = token
		check(t, s.ReloadOptions(changed))
	}
	setToken("mistyped")
	until(t, "several refusals", func(time.Time) bool { return must(s.Varz(nil))(t).TotalConnections > 4 })
	setToken("right")
	awaitService()
}

// startRelay forwards connections to a server. interject writes text to the newest client as if the server had
// sent the text, and then waits for the client to connect again.
func startRelay(t *testing.T, to string) (address string, interject func(text string)) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	clients := make(chan net.Conn, 100)
	var group sync.WaitGroup
	pipe := func(from, to net.Conn) {
		group.Go(func() {
			_, _ = io.Copy(to, from) // Either end may close first.
			_ = to.Close()
		})
	}
	group.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			upstream, err := net.Dial("tcp", to)
			if err != nil {
				t.Error(err)
				return
			}
			clients <- client
			pipe(client, upstream)
			pipe(upstream, client)
		}
	})
	t.Cleanup(func() {
		check(t, listener.Close())
		group.Wait()
	})
	return listener.Addr().String(), func(text string) {
		client := <-clients
		for len(clients) > 0 {
			client = <-clients
		}
		must(io.WriteString(client, text))(t)
		until(t, "a new connection", func(time.Time) bool { return len(clients) > 0 })
	}
}

func TestAConnectionOutlastsAnErrorThatEndsItsClient(t *testing.T) {
	address, interject := startRelay(t, strings.TrimPrefix(start(t, embedded.Options{}).URL(), "nats://"))
	awaitService := watchService(t, connect(t, nats.Options{URL: address}))
	for range 2 {
		awaitService()
		interject("-ERR 'Maximum Payload Violation'\r\n")
	}
	awaitService()
}
