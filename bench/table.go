package main

import (
	"fmt"
	"io"
	"text/tabwriter"
)

func (r *report) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "A 16-field player (%s)\tbytes\tencode ns\tvs msgp\tdecode ns\tvs msgp\tallocations\n", r.Motion)
	for _, c := range r.Codecs {
		encodeVsMsgp := c.EncodeNs / r.Codecs[0].EncodeNs
		decodeVsMsgp := c.DecodeNs / r.Codecs[0].DecodeNs
		fmt.Fprintf(table, "  %s\t%.1f\t%.1f\t%.2f\t%.1f\t%.2f\t%.2f\n",
			c.Name, c.Bytes, c.EncodeNs, encodeVsMsgp, c.DecodeNs, decodeVsMsgp, c.Allocs)
	}
	fmt.Fprint(table, "Bytes for a mover in a snapshot\tnetgen\tat 120 ms\tsmooth\tat 120 ms\tprotobuf\tColyseus\n")
	for _, s := range r.Sizes {
		colyseus := "skipped"
		if s.Colyseus > 0 {
			colyseus = fmt.Sprintf("%.2f", s.Colyseus)
		}
		fmt.Fprintf(table, "  %s\t%.2f\t%.2f\t%.2f\t%.2f\t%.2f\t%s\n",
			s.Trace, s.Netgen, s.NetgenAt120, s.Smooth, s.SmoothAt120, s.Protobuf, colyseus)
	}
	fmt.Fprint(table, "A server's snapshot\tin view\trecords\tms\trecord ns\tvs msgp\t\n")
	for _, c := range r.Scenes {
		fmt.Fprintf(table, "  %s\t%.0f\t%.0f\t%.2f\t%.0f\t%.2f\t\n",
			c.Name, c.InView, c.Records, c.SnapshotNs/1e6, c.RecordNs, c.VsMsgp)
	}
	fmt.Fprint(table, "Summary\tmeasured\ttarget\t\n")
	for _, row := range []struct {
		key    string
		value  float64
		target string
	}{
		{"encode_vs_msgp", r.EncodeVsMsgp, "1"},
		{"decode_vs_msgp", r.DecodeVsMsgp, "1"},
		{"replicate_vs_msgp", r.ReplicateVsMsgp, "4"},
		{"allocs_per_tick", r.AllocsPerTick, "0"},
		{"growth_10x_clients", r.Growth10xClients, "11"},
		{"growth_10x_clients_less_sweep", r.GrowthLessSweep, ""},
		{"growth_10x_idle", r.Growth10xIdle, "2"},
		{"sweep_ns_per_idle_entity", r.SweepNsPerIdle, ""},
		{"bytes_per_moving_entity", r.BytesPerMover, "2048"},
		{"bytes_per_idle_entity", r.BytesPerIdle, "2048"},
		{"bytes_per_client", r.BytesPerClient, "262144"},
	} {
		fmt.Fprintf(table, "  %s\t%.*f\t%s\t\n", row.key, decimals(row.value), row.value, row.target)
	}
	return table.Flush()
}

// decimals returns how many decimal places to print for a value.
func decimals(value float64) int {
	switch {
	case value == 0 || value >= 100:
		return 0
	case value < 0.1:
		return 4
	default:
		return 2
	}
}
