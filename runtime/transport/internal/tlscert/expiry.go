package tlscert

import (
	"crypto/x509"
	"log/slog"
	"sync"
	"time"
)

// maxNotice is the longest time before a certificate's expiry at which warnings begin.
const maxNotice = 14 * 24 * time.Hour

// ExpiryWarner logs once a day when a certificate has expired or is in the last sixth of its lifetime. Automatic
// renewal tools act earlier than that, so a warning means that renewal is not happening.
type ExpiryWarner struct {
	Logger *slog.Logger
	// Advice says what the operator should do.
	Advice string

	mu sync.Mutex
	// quietUntil is the earliest time for the next warning.
	quietUntil time.Time
}

// Check logs a warning if leaf has expired or will expire soon, unless a warning was logged within the last day.
func (e *ExpiryWarner) Check(leaf *x509.Certificate) {
	// Round(0) drops the monotonic reading. Unlike the monotonic clock, the wall clock advances while the machine
	// sleeps.
	now := time.Now().Round(0)
	left := leaf.NotAfter.Sub(now)
	notice := min(leaf.NotAfter.Sub(leaf.NotBefore)/6, maxNotice)

	e.mu.Lock()
	defer e.mu.Unlock()
	if left > notice || now.Before(e.quietUntil) {
		return
	}
	e.quietUntil = now.Add(24 * time.Hour)
	if left <= 0 {
		e.Logger.Error("the certificate has expired; "+e.Advice, "expired", leaf.NotAfter)
		return
	}
	if leaf.NotAfter.Before(e.quietUntil) {
		// Report the expiry itself promptly, even though less than a day will have passed.
		e.quietUntil = leaf.NotAfter
	}
	e.Logger.Warn("the certificate expires soon; "+e.Advice, "expires", leaf.NotAfter)
}
