package world_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestSlowWorkAnswersLater(t *testing.T) {
	EachPlayer(t, server.Config{}, func(m *Match, player *world.World) {
		AskRPC.HandleAsync(m.World, func(_ world.Call, ask Ask, reply world.Reply[Answer]) {
			// The job panics if N is 0.
			divide := func(context.Context) (int32, error) { return 100 / ask.N, nil }
			world.Go(m.World, divide).Then(func(row int32, err error) {
				if err != nil {
					reply.Fail(err)
					return
				}
				m.Must(reply.Send(Answer{N: row}))
				ExpectError(m.T, "a second reply", reply.Send(Answer{N: 1}), protocol.Answered)
			})
		})
		answer, err := awaitResult(m, AskRPC.Call(player, Ask{N: 4}))
		Expect(m.T, "the reply", fmt.Sprint(answer, err), "{25} <nil>")
		_, err = awaitResult(m, AskRPC.Call(player, Ask{}))
		ExpectError(m.T, "work that panics", err, protocol.Internal)
		Expect(m.T, "reported, by the work and by the request", len(m.TakeReports()), 2)
	})
}

// slowWork is a job that takes a second, unless it is cancelled first.
func slowWork(ctx context.Context) (string, error) {
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case <-time.After(time.Second):
		return "saved", nil
	}
}

func TestCloseWaitsForSlowWorkThatHasALimitAndCancelsTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := NewMatch(t, server.Config{})
		all := []*world.Pending[string]{
			world.Go(m.World, slowWork),
			world.Go(m.World, slowWork).Timeout(time.Minute),
			world.Go(m.World, slowWork).Timeout(time.Millisecond),
		}
		m.Must(m.Server.Close())
		var got []string
		for _, p := range all {
			got = append(got, fmt.Sprint(p.Result()))
		}
		Expect(t, "results", fmt.Sprintf("%q", got), `["context canceled" "saved<nil>" "context canceled"]`)
	})
}

func TestSlowWorkTimesOutInTheWorldsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := NewMatch(t, server.Config{})
		stopped := make(chan struct{})
		p := world.Go(m.World, func(ctx context.Context) (int, error) {
			<-ctx.Done()
			close(stopped)
			return 1, nil
		}).Timeout(5 * time.Second)
		m.Net.Advance(4900 * time.Millisecond)
		Expect(t, "done early", p.Done(), false)
		m.Net.Advance(200 * time.Millisecond)
		<-stopped
		m.Net.Advance(time.Second)
		result, err := p.Result()
		ExpectError(t, "the work", err, protocol.TimedOut)
		Expect(t, "its late result", result, 0)
	})
}

func TestManyJobsEndInOrderWhetherTheyFinishOrTimeOut(t *testing.T) {
	m := NewMatch(t, server.Config{})
	var ended []int32
	for n := range int32(2000) {
		finish := func(context.Context) (int32, error) { return n, nil }
		world.Go(m.World, finish).Then(func(n int32, _ error) { ended = append(ended, n) })
	}
	m.Net.Advance(SnapshotInterval)
	if !slices.Equal(ended, UpTo(2000)) {
		t.Errorf("%d of 2,000 finished, or not in order", len(ended))
	}
	ended = nil
	for n := range int32(2000) {
		wait := func(ctx context.Context) (int32, error) {
			<-ctx.Done()
			return 0, nil
		}
		world.Go(m.World, wait).Timeout(time.Millisecond).Then(func(int32, error) { ended = append(ended, n) })
	}
	// The server is ticked directly, because the simulated network would wait for the jobs to finish.
	m.Server.Tick()
	if !slices.Equal(ended, UpTo(2000)) {
		t.Errorf("%d of 2,000 timed out, or not in order", len(ended))
	}
	m.Must(m.Server.Close())
}
