package world_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAPanicInOneThenCallbackDoesNotSkipTheNext(t *testing.T) {
	m := NewMatch(t, server.Config{})
	ran := false
	AskRPC.Call(m.World, Ask{}).Then(func(Answer, error) { panic("first") }).Then(func(Answer, error) { ran = true })
	m.Net.Advance(time.Second)
	Expect(t, "the second ran", ran, true)
	Expect(t, "reported", len(m.TakeReports()), 1)
}

// awaitResult lets time pass until a request has ended, and returns its result.
func awaitResult[R any](m *Match, p *world.Pending[R]) (R, error) {
	m.T.Helper()
	m.Must(m.Net.Until(time.Minute, p.Done))
	return p.Result()
}

func TestRequestsAreAnsweredOrRefusedInBothDirections(t *testing.T) {
	EachPlayer(t, server.Config{}, func(m *Match, player *world.World) {
		AskRPC.Handle(m.World, func(_ world.Call, ask Ask) (Answer, error) {
			switch ask.N {
			case 1:
				return Answer{}, fmt.Errorf("wrapped: %w", world.Refuse("too poor"))
			case 2:
				return Answer{}, errors.New("the database password is hunter2")
			}
			return Answer{N: 2 * ask.N}, nil
		})
		QuizRPC.Handle(player, func(_ world.Call, quiz Quiz) (Answer, error) { return Answer(quiz), nil })
		ask := func(n int32) string { return fmt.Sprint(awaitResult(m, AskRPC.Call(player, Ask{N: n}))) }
		Expect(m.T, "a reply", ask(21), "{42} <nil>")
		Expect(m.T, "a refusal", ask(1), "{0} testgame.Ask: REFUSED: too poor")
		Expect(m.T, "a failure", ask(2), "{0} testgame.Ask: INTERNAL")
		Expect(m.T, "reported on the server", len(m.TakeReports()), 1)

		answer, err := awaitResult(m, QuizRPC.CallPeer(m.World, player.Local(), Quiz{N: 7}))
		Expect(m.T, "a client's reply", fmt.Sprint(answer, err), "{7} <nil>")
		_, err = awaitResult(m, QuizRPC.CallPeer(m.World, player.Local(), Quiz{}))
		ExpectError(m.T, "a reply that breaks its tags", err, protocol.Invalid)
		_, err = QuizRPC.Call(player, Quiz{}).Result()
		ExpectError(m.T, "the wrong way", err, protocol.WrongDirection)
		_, err = awaitResult(m, ListRPC.Call(player, List{}, nil))
		ExpectError(m.T, "no handler", err, protocol.NoHandler)
	})
}

func TestAStreamOfRepliesMayOutlastTheRequestTimeout(t *testing.T) {
	EachPlayer(t, server.Config{}, func(m *Match, player *world.World) {
		ListRPC.Handle(m.World, func(_ world.Call, list List, replies world.Replies[Answer]) {
			// One reply is sent every two seconds, so the whole stream lasts longer than a request's timeout.
			var sent int32
			m.Step = func() {
				if m.World.Tick()%120 == 0 && sent < list.N {
					sent++
					m.Must(replies.Send(Answer{N: sent}))
				} else if sent == list.N {
					replies.Close()
				}
			}
		})
		var got []Answer
		count, err := awaitResult(m, ListRPC.Call(player, List{N: 7}, func(a Answer) { got = append(got, a) }))
		Expect(m.T, "the stream", fmt.Sprint(got, count, err), "[{1} {2} {3} {4} {5} {6} {7}] 7 <nil>")
	})
}

func TestEveryRequestEndsOnceOnBothSides(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(RoughLink())
	var held []world.Reply[Answer]
	AskRPC.HandleAsync(m.World, func(_ world.Call, _ Ask, reply world.Reply[Answer]) { held = append(held, reply) })
	QuizRPC.HandleAsync(c.World(), func(world.Call, Quiz, world.Reply[Answer]) {})
	var ends []error
	note := func(_ Answer, err error) { ends = append(ends, err) }
	cancelled := AskRPC.Call(c.World(), Ask{}).Then(note)
	AskRPC.Call(c.World(), Ask{}).Timeout(3 * time.Second).Then(note)
	AskRPC.Call(c.World(), Ask{}).Timeout(0).Then(note)
	quiz := QuizRPC.CallPeer(m.World, PeerOf(c), Quiz{}).Timeout(0)
	m.Net.Advance(2 * time.Second)
	_, err := cancelled.Result()
	ExpectError(t, "while it waits", err, world.ErrPending)
	cancelled.Cancel()
	cancelled.Cancel()
	m.Net.Advance(20 * time.Second)
	ExpectError(t, "the handler of the cancelled one", context.Cause(held[0].Context()), protocol.Canceled)
	ExpectError(t, "a reply to the one that timed out", held[1].Send(Answer{N: 1}), protocol.Canceled)
	Expect(t, "the third is still wanted", held[2].Context().Err(), nil)

	m.Net.Drop(c)
	m.Net.Advance(SnapshotInterval)
	ExpectError(t, "the handler of the third", context.Cause(held[2].Context()), protocol.NotConnected)
	_, err = quiz.Result()
	ExpectError(t, "the server's own request", err, protocol.NotConnected)
	Expect(t, "ends", len(ends), 3)
	for i, code := range []protocol.Code{protocol.Canceled, protocol.TimedOut, protocol.NotConnected} {
		ExpectError(t, "an end", ends[i], code)
	}
}

func TestOutstandingRequestsAreCapped(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(nettest.Link{})
	for range limits.MaxCalls {
		AskRPC.Call(c.World(), Ask{})
	}
	_, err := AskRPC.Call(c.World(), Ask{}).Result()
	ExpectError(t, "one more", err, protocol.TooManyCalls)
	Expect(t, "counted", c.Stats().Refusals[protocol.TooManyCalls], 1)
}
