//go:build linux

package main

import "fmt"

// limit is what is known of how many clients the server holds.
type limit struct {
	// most is the most clients that the server has held.
	most int
	// tooMany is the fewest clients with which a run has failed, or 0 if no run has failed.
	tooMany int
	// failure is the verdict of the run with tooMany clients.
	failure verdict
}

func (l limit) String() string {
	switch {
	case l.tooMany == 0:
		return fmt.Sprintf("One core holds at least %d players, which is the most that were tried.", l.most)
	case l.failure == botsStarved:
		return fmt.Sprintf("One core holds at least %d players. At %d the bots could not keep up.", l.most, l.tooMany)
	default:
		return fmt.Sprintf("One core holds %d players, and not %d.", l.most, l.tooMany)
	}
}

// trial runs the server with a number of clients.
type trial func(clients int) (verdict, error)

// narrow runs one trial, and records its verdict.
func (l *limit) narrow(clients int, try trial) error {
	v, err := try(clients)
	if v == held {
		l.most = max(l.most, clients)
	} else {
		l.tooMany = clients
		l.failure = v
	}
	return err
}

// tryInOrder tries each number of clients, until one is too many.
func tryInOrder(counts []int, try trial) (l limit, err error) {
	for _, clients := range counts {
		if err := l.narrow(clients, try); err != nil || l.tooMany != 0 {
			return l, err
		}
	}
	return l, nil
}

// search doubles the number of clients until it is too many, and then bisects until the limit is known to one step.
func search(from, step int, try trial) (l limit, err error) {
	for clients := from; l.tooMany == 0 && l.most < maxClients; clients = min(2*clients, maxClients) {
		if err := l.narrow(clients, try); err != nil {
			return l, err
		}
	}
	for l.tooMany-l.most > step {
		steps := max((l.tooMany-l.most)/step/2, 1)
		if err := l.narrow(l.most+steps*step, try); err != nil {
			return l, err
		}
	}
	return l, nil
}
