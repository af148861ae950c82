package fault

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

func TestACallbackThatAlwaysPanicsIsThrottled(t *testing.T) {
	var clock timeline.Clock
	var reports []error
	r := NewReporter(&clock, func(err error) { reports = append(reports, err) })
	const seconds = 5
	for ; clock.Uptime <= seconds*time.Second; clock.Uptime += 10 * time.Millisecond {
		if r.Protect("Step", func() { panic("oops") }) {
			t.Fatal("Protect said that the callback returned")
		}
	}
	if len(reports) != 0 {
		t.Errorf("%d reports came before the flush", len(reports))
	}

	r.Flush()
	if len(reports) != panicBurst+seconds || !errors.Is(reports[0], ErrPanic) {
		t.Errorf("got %d reports, want %d of panics", len(reports), panicBurst+seconds)
	}
}

func TestOnlyARefusalOrATagCrossesTheNetwork(t *testing.T) {
	if _, crosses := errors.AsType[*protocol.Refusal](Invalid(errors.New("the password is 1234"))); crosses {
		t.Error("the game's own text became a refusal")
	}
	refusal, _ := errors.AsType[*protocol.Refusal](Invalid(&wire.FieldError{Field: "Speed", Err: wire.ErrRange}))
	if refusal == nil || refusal.Code != protocol.Invalid || !strings.Contains(refusal.Reason, "Speed") {
		t.Errorf("a field out of range gave %v", refusal)
	}
}
