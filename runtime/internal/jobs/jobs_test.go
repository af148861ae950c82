package jobs

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

func newRunner(t *testing.T) *Runner {
	clock := &timeline.Clock{}
	faults := fault.NewReporter(clock, func(err error) { t.Error(err) })
	return NewRunner(rpc.NewEndpoint(nil, clock, faults), faults)
}

func TestResultsComeInTheOrderInWhichTheJobsStarted(t *testing.T) {
	r := newRunner(t)
	var order []string
	start := func(name string, work func()) {
		pending := &rpc.Outgoing{OnEnd: func(error) { order = append(order, name) }}
		r.Start(pending, func(context.Context) func() error {
			work()
			return func() error { return nil }
		})
	}
	quickIsDone := make(chan struct{})
	start("slow", func() { <-quickIsDone })
	r.Post(func() { order = append(order, "posted") })
	start("quick", func() { close(quickIsDone) })

	r.Await(time.Minute)
	r.RunPosted()
	if !slices.Equal(order, []string{"slow", "posted", "quick"}) {
		t.Errorf("the order is %v", order)
	}
}

func TestClosingCancelsAJobWithNoTimeoutAndRefusesNewOnes(t *testing.T) {
	r := newRunner(t)
	var results []error
	start := func() {
		pending := &rpc.Outgoing{OnEnd: func(err error) { results = append(results, err) }}
		r.Start(pending, func(ctx context.Context) func() error {
			<-ctx.Done()
			return ctx.Err
		})
	}
	start()
	r.Close()
	start()
	if len(results) != 2 || !errors.Is(results[0], context.Canceled) || !errors.Is(results[1], protocol.ServerClosed) {
		t.Errorf("the results are %v", results)
	}
}
