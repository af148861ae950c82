package embedded_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/netgen-go/netgen/runtime/zone"
	"github.com/netgen-go/netgen/runtime/zone/embedded"
	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
	"github.com/netgen-go/netgen/runtime/zone/nats"
)

func quiet() *slog.Logger { return slog.New(slog.DiscardHandler) }

// must wraps a call that returns a value and an error. must(f())(t) returns the value, or fails the test.
func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return v
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v; want %q", err, text)
	}
}

// start runs an embedded server until the test ends.
func start(t *testing.T, o embedded.Options) *embedded.Server {
	t.Helper()
	o.Logger = quiet()
	s := must(embedded.Start(t.Context(), o))(t)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

// startWith runs a NATS server with an operator's own settings, on loopback, until the test ends.
func startWith(t *testing.T, o *server.Options) *server.Server {
	t.Helper()
	o.Host = "127.0.0.1"
	o.Port = server.RANDOM_PORT
	o.NoSigs = true
	s := must(server.NewServer(o))(t)
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	s.Start()
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	return s
}

// connect opens a connection that is closed when the test ends.
func connect(t *testing.T, o nats.Options) *nats.Conn {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	o.Logger = quiet()
	c := must(nats.Connect(ctx, o))(t)
	t.Cleanup(c.Close)
	return c
}

// until calls frame again and again until frame returns true. It uses real time, because NATS does.
func until(t *testing.T, what string, frame func(now time.Time) (done bool)) {
	t.Helper()
	ticker := time.NewTicker(2 * time.Millisecond)
	defer ticker.Stop()
	for limit := time.Now().Add(time.Minute); !frame(time.Now()); <-ticker.C {
		if time.Now().After(limit) {
			t.Fatalf("waiting for %s", what)
		}
	}
}

// await makes a request of a broker, and polls the broker until the result comes.
func await[T any](t *testing.T, b zone.Broker, ask func(done func(T, error))) (result T, err error) {
	t.Helper()
	answered := false
	ask(func(v T, e error) {
		result = v
		err = e
		answered = true
	})
	until(t, "an answer", func(time.Time) bool {
		b.Poll()
		return answered
	})
	return result, err
}

// getKey reads a key, and waits for the result.
func getKey(t *testing.T, b zone.Broker, key string) broker.Entry {
	t.Helper()
	return must(await(t, b, func(done func(broker.Entry, error)) { b.Get(key, done) }))(t)
}
