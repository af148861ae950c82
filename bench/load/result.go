//go:build linux

package main

import (
	"fmt"
	"io"
	"time"
)

const (
	tickRate     = 60
	snapshotRate = 20
	// enough is the share of the commands and of the snapshots that must arrive.
	enough = 0.97
)

// verdict says whether the server held its clients in one run.
type verdict string

const (
	held        verdict = "held"
	missedTicks verdict = "missed ticks"
	// botsStarved means that the bots sent less than real clients do, so the run says nothing about the server.
	botsStarved verdict = "bots starved"
	// trafficLost means that the bots kept up, but that too few commands or snapshots arrived.
	trafficLost verdict = "traffic lost"
)

// result is the measurement of one run. Rates are for one client and one second.
type result struct {
	clients int
	// connected is how many clients the server had at the end.
	connected int
	// inView is the mean number of entities that a client sees.
	inView float64
	// sent is the rate of the datagrams that the bots sent.
	sent float64
	// commands is the rate of the commands that reached the server in time for their tick.
	commands float64
	// snapshots is the rate of the snapshots that reached the bots.
	snapshots float64
	// missed counts the ticks that began after the following tick was already due, or that never ran.
	missed int
	// worst is the longest delay in starting a tick.
	worst time.Duration
	// serverCore is the fraction of a core that the server's whole process used.
	serverCore float64
	// botsCore is the fraction of a core that the bots' process used.
	botsCore float64
}

func (r result) verdict() verdict {
	switch {
	case r.missed > 0:
		return missedTicks
	case r.connected < r.clients:
		return trafficLost
	case r.sent < enough*tickRate:
		return botsStarved
	case r.commands < enough*tickRate || r.snapshots < enough*snapshotRate:
		return trafficLost
	default:
		return held
	}
}

func printHeading(out io.Writer) {
	fmt.Fprintln(out, "clients  in view  sent/s  on time/s  snapshots/s  missed ticks  worst delay  "+
		"server's core  bots' core  verdict")
}

func (r result) print(out io.Writer) {
	inView := "-"
	if r.inView > 0 {
		inView = fmt.Sprintf("%.0f", r.inView)
	}
	fmt.Fprintf(out, "%7d  %7s  %6.1f  %9.1f  %11.1f  %12d  %11v  %12.0f%%  %9.0f%%  %s\n",
		r.clients, inView, r.sent, r.commands, r.snapshots, r.missed, r.worst.Round(time.Millisecond),
		100*r.serverCore, 100*r.botsCore, r.verdict())
}
