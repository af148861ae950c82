package queue

// Signal wakes a waiting goroutine. Several signals that are sent before the goroutine wakes count as one.
type Signal chan struct{}

// Send signals without blocking.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default:
	}
}
