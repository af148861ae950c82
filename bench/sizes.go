package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/netgen-go/netgen/bench/size"
)

// sizes holds, for one trace, the mean bytes that each serialiser spends on one moving entity in one snapshot.
type sizes struct {
	Trace string `json:"trace"`
	// Netgen is measured on a link with no delay.
	Netgen float64 `json:"netgen"`
	// NetgenAt120 is measured with a round trip of 120 ms, which makes the baselines older.
	NetgenAt120 float64 `json:"netgen_at_120ms"`
	// Smooth and SmoothAt120 are the same with the tag smooth.
	Smooth      float64 `json:"smooth"`
	SmoothAt120 float64 `json:"smooth_at_120ms"`
	Protobuf    float64 `json:"protobuf_deltas"`
	// Colyseus is 0 if @colyseus/schema could not be installed.
	Colyseus float64 `json:"colyseus,omitzero"`
}

func measureSizes(ctx context.Context, traces []namedTrace, log io.Writer) (all []sizes, err error) {
	colyseus, skipped := size.InstallColyseus(ctx)
	if skipped != nil {
		fmt.Fprintln(log, "@colyseus/schema is skipped:", skipped)
	}
	for _, t := range traces {
		movement := t.Players()
		perRow := func(bytes int, failure error) float64 {
			err = errors.Join(err, failure)
			return float64(bytes) / float64(max(movement.Rows(), 1))
		}
		s := sizes{Trace: t.name, Protobuf: perRow(size.Protobuf(movement), nil)}
		s.Netgen = perRow(size.Netgen(size.MoverChannel, movement, 0))
		s.NetgenAt120 = perRow(size.Netgen(size.MoverChannel, movement, 120*time.Millisecond))
		s.Smooth = perRow(size.Netgen(size.SmoothMoverChannel, movement, 0))
		s.SmoothAt120 = perRow(size.Netgen(size.SmoothMoverChannel, movement, 120*time.Millisecond))
		if skipped == nil {
			s.Colyseus = perRow(colyseus.Bytes(ctx, movement))
		}
		all = append(all, s)
	}
	return all, err
}
