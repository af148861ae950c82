package async

import (
	"context"
	"errors"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/transport/internal/backlog"
)

// sluggishLink is a Link on which each write takes a second, and on which nothing ever arrives.
type sluggishLink struct {
	*Datagrams
	*Estimate
	aborted chan struct{}
}

func establishSluggish(context.Context) (Link, error) {
	return sluggishLink{aborted: make(chan struct{})}, nil
}

func (l sluggishLink) Write(p []byte) (int, error) {
	select {
	case <-time.After(time.Second):
		return len(p), nil
	case <-l.aborted:
		return 0, net.ErrClosed
	}
}

func (l sluggishLink) Read([]byte) (int, error) {
	<-l.aborted
	return 0, net.ErrClosed
}

func (sluggishLink) CloseWrite() error { return nil }
func (l sluggishLink) Abort()          { close(l.aborted) }

func TestLingeringLastsWhileThereIsProgressAndNoLonger(t *testing.T) {
	for writes, want := range map[int]time.Duration{0: maxStall, 10: 10*time.Second + maxStall, 100: maxLinger} {
		synctest.Test(t, func(t *testing.T) {
			c := Dial("", establishSluggish)
			synctest.Wait()
			start := time.Now()
			c.Hangup(make([]byte, writes*maxWriteSize))
			if err := c.Close(); err != nil || time.Since(start) != want {
				t.Errorf("with %d writes to make, Close took %v: %v", writes, time.Since(start), err)
			}
		})
	}
}

func TestRefusedClientsThatNeverReadCannotPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := NewAcceptor()
		defer a.Close()
		for range limits.MaxPendingHandshakes {
			place, err := a.Reserve()
			if err != nil {
				t.Fatal(err)
			}
			go func() { _ = a.Serve(place, "", establishSluggish) }()
			synctest.Wait()
			a.Accept().Hangup(nil)
		}
		synctest.Wait()
		if _, err := a.Reserve(); !errors.Is(err, backlog.ErrFull) {
			t.Errorf("while they linger: %v", err)
		}
		time.Sleep(maxStall + 1)
		if _, err := a.Reserve(); err != nil {
			t.Errorf("once they have gone: %v", err)
		}
	})
}
