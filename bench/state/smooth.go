package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"time"

	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

const bodies = 1000

// drift returns where a body is at a snapshot. It flies straight at up to about 4 m/s, and spins steadily.
func drift(body int, snapshot world.Tick) (t Transform) {
	random := rand.New(rand.NewPCG(uint64(body), 0))
	seconds := float64(snapshot) / rate
	var axis [3]float64
	for i := range t.Pos {
		t.Pos[i] = float32(20*random.NormFloat64() + 1.5*random.NormFloat64()*seconds)
		axis[i] = random.NormFloat64()
	}
	sin, cos := math.Sincos(6*random.Float64() + 0.4*random.Float64()*seconds)
	sin /= math.Sqrt(axis[0]*axis[0] + axis[1]*axis[1] + axis[2]*axis[2])
	t.Rot = [4]float32{float32(axis[0] * sin), float32(axis[1] * sin), float32(axis[2] * sin), float32(cos)}
	return t
}

// recordCoder encodes and decodes one record for each body, from lanes, against baselines that are ready in memory.
type recordCoder struct {
	shape     *wire.Shape
	states    []wire.State
	baselines []wire.Baseline
	writer    wire.Writer
}

func newRecordCoder[T Transform | SmoothTransform](l *wire.Layout[T]) *recordCoder {
	stateAt := func(body int, snapshot world.Tick) wire.State {
		state := l.NewState()
		l.Pack(&wire.Packer{}, &state, new(T(drift(body, snapshot))))
		return state
	}
	c := &recordCoder{shape: &l.Shape}
	for body := range bodies {
		c.states = append(c.states, stateAt(body, 7))
		c.baselines = append(c.baselines, wire.Baseline{
			New:      stateAt(body, 6).Lanes,
			Old:      stateAt(body, 5).Lanes,
			Far:      stateAt(body, 0).Lanes,
			Slope:    wire.SlopeOf(5, 6, 7),
			FarSlope: wire.FarSlopeOf(0, 6, 7),
		})
	}
	return c
}

func (c *recordCoder) encode() time.Duration {
	c.writer.Reset()
	c.writer.Reserve(bodies * c.shape.MaxBits)
	start := time.Now()
	for i := range c.states {
		c.shape.Encode(&c.writer, &c.states[i], &c.baselines[i], wire.Whole)
	}
	return time.Since(start)
}

func (c *recordCoder) decode() time.Duration {
	r := wire.ReaderOn(c.writer.Bytes())
	start := time.Now()
	for i := range c.states {
		c.shape.Decode(&r, &c.states[i], &c.baselines[i], wire.Whole)
	}
	return time.Since(start)
}

// flight is a match in which every body drifts, and the times that it has taken.
type flight struct {
	*match
	move  func()
	coder *recordCoder

	bytes                                  []int
	encoding, decoding, serving, receiving []time.Duration
}

func newFlight[T Transform | SmoothTransform](channel *world.Channel[T], l *wire.Layout[T]) *flight {
	f := &flight{match: newMatch(), coder: newRecordCoder(l)}
	var entities []world.Entity
	for range bodies {
		entities = append(entities, f.spawn(channel.With(T(Transform{}))))
	}
	f.move = func() {
		for body, e := range entities {
			*channel.Get(e) = T(drift(body, f.world.Tick()))
		}
	}
	f.join()
	return f
}

func (f *flight) measure() {
	f.move()
	spent := f.snapshot()
	f.bytes = append(f.bytes, spent.bytes)
	f.serving = append(f.serving, spent.server)
	f.receiving = append(f.receiving, spent.client)
	f.encoding = append(f.encoding, f.coder.encode())
	f.decoding = append(f.decoding, f.coder.decode())
}

func (f *flight) print(out io.Writer, name string) {
	nanos := func(times []time.Duration) float64 { return float64(median(times).Nanoseconds()) / bodies }
	fmt.Fprintf(out, "  %s\t%.2f\t%.1f\t%.1f\t%.0f\t%.0f\t\n", name, float64(median(f.bytes))/bodies,
		nanos(f.encoding), nanos(f.decoding), nanos(f.serving), nanos(f.receiving))
}

func printSmooth(out io.Writer) error {
	plain := newFlight(TransformChannel, &netgenTransform_layout)
	smooth := newFlight(SmoothTransformChannel, &netgenSmoothTransform_layout)
	// The two take turns, so that a change in the machine's speed affects both.
	for range 600 {
		plain.measure()
		smooth.measure()
	}
	fmt.Fprint(out, "A drifting, spinning body\tbytes\tencode ns\tdecode ns\twhole server ns\twhole client ns\t\n")
	plain.print(out, "with no tag")
	smooth.print(out, "smooth")
	return errors.Join(plain.err, smooth.err)
}
