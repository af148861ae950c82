package embedded_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/zone"
	"github.com/netgen-go/netgen/runtime/zone/embedded"
	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
	"github.com/netgen-go/netgen/runtime/zone/nats"
	"github.com/netgen-go/netgen/runtime/zone/zonetest"
)

// The tests of package zone use the simulation, so they prove little unless the simulation behaves like NATS.
func TestNATSAndItsSimulationAgree(t *testing.T) {
	cases := map[string]zone.Broker{
		"real":      connect(t, nats.Options{URL: start(t, embedded.Options{}).URL()}),
		"simulated": zonetest.New(time.Now).Connect(),
	}
	for name, b := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkKeys(t, b)
			checkLogs(t, b)
			heard := ""
			cancel := b.Subscribe("s", func(m []byte) { heard += string(m) })
			b.Publish("other", []byte("x"))
			b.Publish("s", []byte("a"))
			b.Publish("s", []byte("b"))
			until(t, "messages", func(time.Time) bool {
				b.Poll()
				return heard == "ab"
			})
			cancel()
		})
	}
}

// checkKeys checks that a broker's keys refuse a stale write, and expire.
func checkKeys(t *testing.T, b zone.Broker) {
	put := func(after uint64) (uint64, error) {
		return await(t, b, func(done func(uint64, error)) { b.Put("k", []byte("v"), after, time.Second, done) })
	}
	first := must(put(0))(t)
	renewedAt := time.Now()
	second := must(put(first))(t)
	for _, stale := range []uint64{0, first} {
		if _, err := put(stale); !errors.Is(err, broker.ErrConflict) {
			t.Errorf("a write after revision %d gave %v", stale, err)
		}
	}
	until(t, "a renewed key to expire", func(time.Time) bool {
		return getKey(t, b, "k").Revision == 0
	})
	if lasted := time.Since(renewedAt); lasted < time.Second {
		t.Errorf("it lasted only %v", lasted)
	}
	if _, err := put(second); !errors.Is(err, broker.ErrConflict) {
		t.Errorf("renewing what has expired gave %v", err)
	}
	if third := must(put(0))(t); third <= second {
		t.Errorf("revision %d came after %d", third, second)
	}
}

// checkLogs checks that a broker's logs refuse a stale write, take the largest value, and can be trimmed.
func checkLogs(t *testing.T, b zone.Broker) {
	add := func(log string, size int, after uint64) (uint64, error) {
		return await(t, b, func(done func(uint64, error)) { b.Append(log, make([]byte, size), after, done) })
	}
	sizes := func() (text string) {
		for _, e := range must(await(t, b, func(done func([]broker.Entry, error)) { b.Read("1", done) }))(t) {
			text += fmt.Sprint(len(e.Value), " ")
		}
		return text
	}
	first := must(add("1", 1, 0))(t)
	must(add("2", 9, 0))(t)
	second := must(add("1", broker.MaxValue, first))(t)
	if _, err := add("1", 3, first); !errors.Is(err, broker.ErrConflict) {
		t.Errorf("a stale append gave %v", err)
	}
	if got := sizes(); got != "1 1024000 " {
		t.Errorf("the log has %s", got)
	}
	b.Trim("1", second)
	until(t, "the trim", func(time.Time) bool { return sizes() == "1024000 " })
	for log, size := range map[string]int{"2": 9, "3": 0} {
		last := must(await(t, b, func(done func(broker.Entry, error)) { b.Last(log, done) }))(t)
		if len(last.Value) != size {
			t.Errorf("log %s ends with %d bytes", log, len(last.Value))
		}
	}
}
