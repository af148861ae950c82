package eventlog_test

import (
	"errors"
	"testing"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/eventlog"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/testing/fixture"
	"github.com/netgen-go/netgen/runtime/protocol"
)

func newLog() *eventlog.Log {
	shape := fixture.CounterType().Shape
	return eventlog.New(7, eventlog.Method{Number: 1, Shape: shape}, eventlog.Method{Number: 2, Shape: shape})
}

// take returns the payloads that a client is sent next. A base is marked with a star.
func take(log *eventlog.Log, cursor *eventlog.Cursor) (payloads []string) {
	unsent := log.TakeUnsent(cursor, nil)
	for f := range message.QueuedFrames(unsent.Base) {
		payloads = append(payloads, "*"+string(f.Payload))
	}
	for f := range message.QueuedFrames(unsent.Events) {
		payloads = append(payloads, string(f.Payload))
	}
	return payloads
}

func TestOnlyAClientThatMissedACompactionIsSentTheBase(t *testing.T) {
	log := newLog()
	var current, behind eventlog.Cursor
	log.AppendRestored([]byte("a"))
	fixture.Same(t, "a new client", take(log, &behind), []string{"*", "a"})
	log.AppendRestored([]byte("b"))
	fixture.Same(t, "another new client", take(log, &current), []string{"*", "a", "b"})

	log.Compact([]byte("ab"))
	log.AppendRestored([]byte("c"))
	fixture.Same(t, "the client that had every event", take(log, &current), []string{"c"})
	fixture.Same(t, "the client that missed one", take(log, &behind), []string{"*ab", "c"})
	fixture.Same(t, "a client that has it all", take(log, &behind), nil)
}

func TestAFullLogRefusesEventsUntilItIsCompacted(t *testing.T) {
	log := newLog()
	if err := log.Append(make([]byte, limits.MaxLog)); err != nil {
		t.Fatal(err)
	}
	if err := log.Append([]byte("a")); !errors.Is(err, protocol.TooLarge) {
		t.Errorf("a full log gave %v", err)
	}
	log.Compact(nil)
	if err := log.Append([]byte("a")); err != nil {
		t.Errorf("a compacted log gave %v", err)
	}
}
