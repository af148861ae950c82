package main

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/netgen-go/netgen/examples/replay/trace"
)

// replay runs the command, and returns its summary and the trace that the client received.
func replay(t *testing.T, opts options) (summary, *trace.Trace) {
	t.Helper()
	opts.Out = filepath.Join(t.TempDir(), "out.csv")
	var stdout bytes.Buffer
	var result summary
	if err := run(opts, &stdout); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil {
		t.Fatal(err)
	}
	received, err := trace.Open(opts.Out)
	if err != nil {
		t.Fatal(err)
	}
	return result, received
}

// expectSame checks that each received row is within half a quantisation step of the row that was played.
func expectSame(t *testing.T, want, got []trace.Row) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	const rounding = 1e-9
	for i, w := range want {
		g := got[i]
		worst := max(math.Abs(g.Pos[0]-w.Pos[0]), math.Abs(g.Pos[1]-w.Pos[1]), math.Abs(g.Pos[2]-w.Pos[2]))
		turned := max(math.Abs(math.Remainder(g.Yaw-w.Yaw, 360)), math.Abs(math.Remainder(g.Pitch-w.Pitch, 360)))
		if g.ID != w.ID || worst > 0.001+rounding || turned > 0.05+rounding {
			t.Fatalf("got %+v, want %+v", g, w)
		}
	}
}

func TestEveryRowArrivesWithinHalfAStep(t *testing.T) {
	want, _ := load(options{})
	const slow = 120 * time.Millisecond
	for _, opts := range []options{{}, {RTT: slow}, {Smooth: true}, {Smooth: true, RTT: slow}} {
		result, got := replay(t, opts)
		for tick, rows := range want.Ticks {
			expectSame(t, rows, got.Ticks[tick])
		}
		bytesPerRow := float64(result.Bytes) / float64(result.Rows)
		if result.Ticks != 100 || result.Rows != 800 || bytesPerRow > 6 {
			t.Errorf("%+v: %+v", opts, result)
		}
	}
}

func TestEntitiesComeAndGo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.csv")
	const text = "tick,id,x,kind\n5,7,1,0\n5,8,2,1\n6,7,1.5,0\n8,7,9,0\n9,7,9,0\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	all, _ := trace.Open(path)
	for _, opts := range []options{
		{},
		{All: true, RTT: 300 * time.Millisecond},
		{QUIC: true, RTT: 20 * time.Millisecond},
	} {
		want := all.Players()
		opts.Trace = path
		if opts.All {
			want = all
		}
		_, got := replay(t, opts)
		if got.FirstTick != 5 {
			t.Errorf("the first tick is %d", got.FirstTick)
		}
		for tick, rows := range want.Ticks {
			// In real time, a busy machine can make the server skip a snapshot, so only the last tick is certain.
			if !opts.QUIC || tick == len(want.Ticks)-1 {
				expectSame(t, rows, got.Ticks[tick])
			}
		}
	}
}
