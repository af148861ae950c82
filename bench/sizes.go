package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/netgen-go/netgen/bench/size"
)

// sizes is the bytes for a mover in a snapshot, on one trace.
type sizes struct {
	Trace       string  `json:"trace"`
	Netgen      float64 `json:"netgen"`
	NetgenAt120 float64 `json:"netgen_at_120ms"`
	Protobuf    float64 `json:"protobuf_deltas"`
	Colyseus    float64 `json:"colyseus,omitzero"`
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
		s.Netgen, s.NetgenAt120 = perRow(size.Netgen(movement, 0)), perRow(size.Netgen(movement, 120*time.Millisecond))
		if skipped == nil {
			s.Colyseus = perRow(colyseus.Bytes(ctx, movement))
		}
		all = append(all, s)
	}
	return all, err
}
