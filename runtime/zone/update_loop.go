package zone

import (
	"context"
	"errors"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/steady"
	"github.com/netgen-go/netgen/runtime/server"
)

const (
	// retryEvery is how soon a failed step is tried again. It is also the longest time between two updates of a server.
	retryEvery = 100 * time.Millisecond
	// lookUpEvery is how often a server or a client asks for an address that it needs.
	lookUpEvery = 500 * time.Millisecond
)

var errNilContext = errors.New("run: the context is nil")

// updateLoop holds what all the parts of one lobby or server share: the connection to NATS, the time of the current
// update, and whether the lobby or server has ended.
type updateLoop struct {
	broker   Broker
	reporter throttledReporter
	// clock keeps now from going back when the machine's clock is set back.
	clock steady.Clock
	// now is the time of day at the current update. It has no monotonic reading,
	// because it is compared with the times of other machines.
	now time.Time
	// stopping is true once [Server.Stop] has been called.
	stopping bool
	// err is why the lobby or the server has ended, or nil while it runs.
	err error
}

func newUpdateLoop(b Broker, onError func(error)) *updateLoop {
	return &updateLoop{broker: b, reporter: throttledReporter{onError: onError}}
}

// setTime begins an update.
func (l *updateLoop) setTime(now time.Time) { l.now = l.clock.Read(now.Round(0)) }

// since returns the time from t to the current update.
func (l *updateLoop) since(t time.Time) time.Duration { return l.now.Sub(t) }

// report tells OnError of an error that does not end the lobby or the server.
func (l *updateLoop) report(activity string, err error) { l.reporter.report(l.now, activity, err) }

// isEnding reports whether the server is stopping or has ended. Such a server must take on no new work.
func (l *updateLoop) isEnding() bool { return l.stopping || l.err != nil }

// markClosed ends the loop with [server.ErrClosed], unless the loop has already ended.
func (l *updateLoop) markClosed() {
	if l.err == nil {
		l.err = server.ErrClosed
	}
}

// checkRunning reports whether the zone should keep running. It ends the loop if the game's own code has closed the
// server, because a closed world must not be stored.
func (l *updateLoop) checkRunning(core *hooks.Zone) bool {
	if core.Closed() {
		l.markClosed()
	}
	return l.err == nil
}

// updater holds the methods of a [Lobby] or a [Server] that [runInRealTime] calls.
type updater interface {
	Update(now time.Time) (next time.Time, err error)
	// setParked is called before and after each sleep, so that the worlds can refuse calls from other goroutines.
	setParked(asleep bool)
}

// runInRealTime updates u whenever something is due or the broker has a result or a message to deliver, until u ends.
// It calls stop once when ctx is done.
func runInRealTime(ctx context.Context, b Broker, u updater, stop func()) error {
	timer := time.NewTimer(0)
	defer timer.Stop()
	done := ctx.Done()
	for {
		u.setParked(true)
		select {
		case <-done:
		case <-timer.C:
		case <-b.Ready():
		}
		u.setParked(false)
		if done != nil && ctx.Err() != nil {
			stop()
			done = nil
		}
		next, err := u.Update(time.Now())
		if errors.Is(err, server.ErrClosed) {
			return nil
		}
		if err != nil {
			return err
		}
		timer.Reset(time.Until(next))
	}
}
