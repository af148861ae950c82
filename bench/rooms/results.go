//go:build linux

package main

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// results holds every measurement of one run of the command.
type results struct {
	Playing []playingResult `json:"playing,omitzero"`
	Idle    []idleResult    `json:"idle,omitzero"`
	Joins   []joinsResult   `json:"joins,omitzero"`
}

func (all results) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "The players are in the server's process, on the memory transport and not on QUIC.")
	if len(all.Playing) > 0 {
		printPlaying(table, all.Playing)
	}
	if len(all.Idle) > 0 {
		printIdle(table, all.Idle)
	}
	if len(all.Joins) > 0 {
		printJoins(table, all.Joins)
	}
	return table.Flush()
}

func printPlaying(table io.Writer, rows []playingResult) {
	fmt.Fprintln(table, "\nRooms at play. The process's cores and memory include the bots, which decode no snapshots.")
	fmt.Fprintln(table, "rooms\tplayers\tticks/s\tsent/s\tcommands on time/s\tsnapshots/s\tlate ticks\tskipped\t"+
		"worst delay\tserver's cores\tprocess's cores\theap and stacks\tresident")
	for _, r := range rows {
		fmt.Fprintf(table, "%d\t%d\t%d\t%.1f\t%.1f\t%.1f\t%d of %d\t%d\t%.0f ms\t%.2f\t%.2f of %d\t%.0f MB\t%.0f MB\n",
			r.Rooms, r.Players, r.TickRate, r.Sent, r.Commands, r.Snapshots, r.LateTicks, r.Ticks, r.SkippedTicks,
			r.WorstMilliseconds, r.ServerCores, r.ProcessCores, r.Cores, r.LiveMB, r.ResidentMB)
	}
}

func printIdle(table io.Writer, rows []idleResult) {
	fmt.Fprintln(table, "\nOne idle room, at 60 ticks a second.")
	fmt.Fprintln(table, "the room\tamong\theap and stacks\tresident\tCPU in a second")
	for _, r := range rows {
		history := "is fresh"
		if r.Used {
			history = "has had four players"
		}
		fmt.Fprintf(table, "%s\t%d\t%.1f KB\t%.1f KB\t%.0f µs\n",
			history, r.Rooms, r.LiveKB, r.ResidentKB, r.CPUMicroseconds)
	}
}

func printJoins(table io.Writer, rows []joinsResult) {
	fmt.Fprintln(table, "\nOne join, server and client together, less the background of the other rooms' ticks.")
	fmt.Fprintln(table, "rooms\tquick play with a filter\tby code\tcreate\tbackground")
	for _, r := range rows {
		fmt.Fprintf(table, "%d\t%v\t%v\t%v\t%.2f cores\n", r.Rooms, r.QuickPlay, r.ByCode, r.Create, r.BackgroundCores)
	}
}

func (c joinCost) String() string {
	return fmt.Sprintf("%.0f µs, %.0f KB", c.CPUMicroseconds, c.AllocatedKB)
}
