package conformance

import (
	"log/slog"
	"strings"
	"sync"
	"testing"
)

// Log collects log output for a test to check. Any goroutine may write to it.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
}

// Logger returns a logger that writes to l.
func (l *Log) Logger() *slog.Logger { return slog.New(slog.NewTextHandler(l, nil)) }

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// Expect fails the test unless phrase has been logged exactly the given number of times.
func (l *Log) Expect(t testing.TB, phrase string, times int) {
	t.Helper()
	if got := strings.Count(l.String(), phrase); got != times {
		t.Errorf("%q was logged %d times, not %d:\n%s", phrase, got, times, l)
	}
}
