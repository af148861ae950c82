package playerdata

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netgen-go/netgen/runtime/session/ledger"
)

var errLostAnswer = errors.New("the answer was lost")

// forgetfulStore loses the answers to some writes, which take effect all the same.
type forgetfulStore struct {
	ledger.Memory
	answersToLose atomic.Int32
}

func (s *forgetfulStore) Replace(ctx context.Context, key string, value []byte, after uint64) (uint64, error) {
	revision, err := s.Memory.Replace(ctx, key, value, after)
	if err == nil && s.answersToLose.Add(-1) >= 0 {
		return 0, errLostAnswer
	}
	return revision, err
}

// run runs a claim in the background, and returns the channel for its result.
func run(t *testing.T, c *Claim) <-chan error {
	result := make(chan error, 1)
	go func() { result <- c.Run(t.Context(), func(error) {}) }()
	return result
}

func acquire(t *testing.T, store ledger.Mutable, name string) *Claim {
	t.Helper()
	c := &Claim{Store: store, Key: "ada", Holder: Holder{Claim: name}}
	if err := c.Acquire(t.Context(), func(Holder) error { return nil }, func([]byte) error { return nil }); err != nil {
		t.Fatal(err)
	}
	return c
}

func expectData(t *testing.T, store ledger.Mutable, want string) {
	t.Helper()
	if got, err := Peek(t.Context(), store, "ada"); string(got) != want || err != nil {
		t.Errorf("the store has %s and %v, want %s", got, err, want)
	}
}

func TestAWriteWhoseAnswerIsLostDoesNotLoseTheClaim(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var store forgetfulStore
		c := acquire(t, &store, "seat")
		result := run(t, c)
		store.answersToLose.Store(1)
		if err := <-c.Save([]byte("1")); !errors.Is(err, errLostAnswer) {
			t.Errorf("the first save gave %v", err)
		}
		if err := <-c.Save([]byte("2")); err != nil {
			t.Errorf("the second save gave %v", err)
		}

		store.answersToLose.Store(1)
		c.Release()
		if err := <-result; err != nil {
			t.Errorf("the release gave %v", err)
		}
		expectData(t, &store, "2")
	})
}

func TestALateWriteByARoomsOldServerReplacesNothingNewer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var store ledger.Memory
		old := acquire(t, &store, "seat")
		old.Save([]byte("1")) // The old server has yet to write this when the room moves.

		adopted := &Claim{Store: &store, Key: "ada", Holder: Holder{Claim: "seat", Process: "new"}}
		adopted.Adopt(old.State())
		run(t, adopted)
		synctest.Wait()
		expectData(t, &store, "1")
		if err := <-adopted.Save([]byte("2")); err != nil {
			t.Fatal(err)
		}

		run(t, old)
		time.Sleep(time.Minute)
		expectData(t, &store, "2")
	})
}

func TestAClaimThatHasBeenTakenOverWritesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var store ledger.Memory
		first := acquire(t, &store, "first")
		second := acquire(t, &store, "second")
		run(t, second)
		<-second.Save([]byte("2"))

		result := run(t, first)
		if err := errors.Join(<-first.Save([]byte("1")), <-result); !errors.Is(err, ErrTaken) {
			t.Errorf("got %v", err)
		}
		if err := <-first.Save([]byte("1")); !errors.Is(err, ErrTaken) {
			t.Errorf("a later save gave %v", err)
		}
		expectData(t, &store, "2")
	})
}

func FuzzRecord(f *testing.F) {
	f.Add([]byte(`{"format":1,"holder":{"claim":"a","room":"b","process":"c"},"serial":2,"data":{"Coins":1}}`))
	f.Fuzz(func(t *testing.T, stored []byte) {
		var store ledger.Memory
		_, _ = store.Replace(t.Context(), "ada", stored, 0)
		c := &Claim{Store: &store, Key: "ada", Holder: Holder{Claim: "seat"}}
		err := c.Acquire(t.Context(), func(Holder) error { return nil }, func([]byte) error { return nil })
		after, _, _ := store.Load(t.Context(), "ada")
		if err != nil && (!errors.Is(err, ErrUnreadable) || string(after) != string(stored)) {
			t.Errorf("the error %v left %q", err, after)
		}
	})
}
