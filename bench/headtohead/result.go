//go:build linux

package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// result is the measurement of one setup. Times and counts are for one client and one second.
type result struct {
	Name string `json:"name"`
	// CPUMicroseconds is the user and system time of the server's whole process.
	CPUMicroseconds float64 `json:"cpu_us"`
	// DownBytes is the size of the IP packets that the server sent, with their headers.
	DownBytes   float64 `json:"down_bytes"`
	DownPackets float64 `json:"down_packets"`
	// UpBytes is the size of the IP packets that a client sent, with their headers.
	UpBytes   float64 `json:"up_bytes"`
	UpPackets float64 `json:"up_packets"`
	// Updates is how many snapshots reached a client. Unless it is close to 20, the other figures mean little.
	Updates float64 `json:"updates"`
	// BotsCore is the fraction of a core that all the bots used. Bots whose core is full send less than they should.
	BotsCore float64 `json:"bots_core"`
	// CPUVsColyseus is the CPU time divided by Colyseus's. It is 0 if Colyseus was not measured.
	CPUVsColyseus float64 `json:"cpu_vs_colyseus,omitzero"`
	// BytesVsColyseus is the bytes in both directions divided by Colyseus's. It is 0 if Colyseus was not measured.
	BytesVsColyseus float64 `json:"bytes_vs_colyseus,omitzero"`

	// title is the setup's name in the table.
	title string
}

// compareWithColyseus fills in the ratios of every result, if one of the results is Colyseus's.
func compareWithColyseus(results []result) {
	at := slices.IndexFunc(results, func(r result) bool { return r.Name == colyseusName })
	if at < 0 {
		return
	}
	colyseus := results[at]
	for i := range results {
		r := &results[i]
		r.CPUVsColyseus = r.CPUMicroseconds / colyseus.CPUMicroseconds
		r.BytesVsColyseus = (r.DownBytes + r.UpBytes) / (colyseus.DownBytes + colyseus.UpBytes)
	}
}

func printTable(out io.Writer, results []result) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "For one client and one second\tCPU µs\tvs Colyseus\t"+
		"bytes down (packets)\tbytes up (packets)\tvs Colyseus\tupdates\tbots' core")
	for _, r := range results {
		fmt.Fprintf(table, "%s\t%.0f\t%s\t%.0f (%.0f)\t%.0f (%.0f)\t%s\t%.1f\t%.0f%%\n",
			r.title, r.CPUMicroseconds, formatRatio(r.CPUVsColyseus),
			r.DownBytes, r.DownPackets, r.UpBytes, r.UpPackets, formatRatio(r.BytesVsColyseus),
			r.Updates, 100*r.BotsCore)
	}
	return table.Flush()
}

func formatRatio(ratio float64) string {
	if ratio == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f", ratio)
}
