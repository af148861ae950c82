// Package meter says where the bits of a connection went: to which channel, RPC and field. It reads back what was
// encoded, so the generated encoders and decoders need to know nothing about it.
//
// A [Server] counts what a server sends, and a [Client] counts what a client receives.
package meter

import (
	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// tally counts bits by channel, by RPC and by field. The zero tally is empty.
type tally struct {
	// plans caches the parsed layout of each struct.
	plans    map[*wire.Shape]structPlan
	channels map[string]uint64
	rpcs     map[string]uint64
	fields   map[field]uint64
}

// structPlan is what is needed to divide one struct's bits among its fields.
type structPlan struct {
	plan *layout.Plan
	name string
}

// field names one field of one struct.
type field struct {
	structName string
	path       string
}

// newTraffic returns a Traffic whose maps a tally can add to.
func newTraffic() status.Traffic {
	return status.Traffic{Channels: map[string]uint64{}, RPCs: map[string]uint64{}, Fields: map[string]uint64{}}
}

// moveTo adds the counts to a Traffic, and starts again from zero.
func (t *tally) moveTo(traffic *status.Traffic) {
	addAll(traffic.Channels, t.channels)
	addAll(traffic.RPCs, t.rpcs)
	for f, bits := range t.fields {
		traffic.Fields[layout.Child(f.structName, f.path)] += bits
	}
	clear(t.channels)
	clear(t.rpcs)
	clear(t.fields)
}

func addAll[K comparable](sums, more map[K]uint64) {
	for key, n := range more {
		sums[key] += n
	}
}

func (t *tally) makeMaps() {
	if t.plans == nil {
		t.plans = map[*wire.Shape]structPlan{}
		t.channels = map[string]uint64{}
		t.rpcs = map[string]uint64{}
		t.fields = map[field]uint64{}
	}
}

// planFor returns the plan of a struct, and the function that counts the bits of each of its fields.
func (t *tally) planFor(shape *wire.Shape) (*layout.Plan, layout.Count) {
	t.makeMaps()
	p, known := t.plans[shape]
	if !known {
		root := layout.Generated(shape.Fields)
		p = structPlan{plan: layout.NewPlan(root), name: root.Name}
		t.plans[shape] = p
	}
	return p.plan, func(leaf *layout.Leaf, bits int) {
		if bits > 0 {
			t.fields[field{structName: p.name, path: leaf.Path}] += uint64(bits)
		}
	}
}

func (t *tally) addToChannel(ch *entity.Channel, bits int) {
	if bits > 0 {
		t.channels[ch.Name] += uint64(bits)
	}
}

// addDelta counts the delta that r is at the start of, and returns its size in bits.
func (t *tally) addDelta(ch *entity.Channel, base *wire.Baseline, fields wire.View, r wire.Reader) int {
	if ch.Command != nil {
		return 0
	}
	before := r.Remaining()
	if ch.Writable() {
		message.SkipStamp(&r, ch.Shared(), fields)
	}
	plan, count := t.planFor(ch.Type.Shape)
	plan.Skim(&r, base, fields, count)
	bits := before - r.Remaining()
	t.addToChannel(ch, bits)
	return bits
}

// addPredictedDelta is like addDelta, for the delta of an exact value or of a relayed command.
func (t *tally) addPredictedDelta(ch *entity.Channel, fields wire.View, r wire.Reader) int {
	t.makeMaps()
	before := r.Remaining()
	if ch.Command != nil {
		plan, count := t.planFor(ch.Command.Shape)
		plan.Skim(&r, nil, fields, count)
	} else {
		form := ch.Exact()
		form.Skim(&r, fields, func(path string, bits int) {
			t.fields[field{structName: form.Name, path: path}] += uint64(bits)
		})
	}
	bits := before - r.Remaining()
	t.addToChannel(ch, bits)
	return bits
}

// addPredictedState counts a predicted state of wire version 1, and calls the function each with the size of every
// value in that state. The ID map says how the receiver numbers the channels.
func (t *tally) addPredictedState(
	state []byte, tables []*entity.Table, channels *message.IDMap, each func(id protocol.ID, bits int),
) {
	r := wire.ReaderOn(state)
	for predicted := range message.ReadPredictedState(&r) {
		for theirs := range message.ReadList(&r, len(tables)) {
			number, _ := channels.Ours(theirs, len(tables))
			ch := tables[number].Channel
			if !ch.Reconciled() {
				return // the state is malformed
			}
			before := r.Remaining()
			plan, count := t.planFor(ch.Type.Shape)
			plan.SkimExact(&r, predicted.Fields()&channels.View(number), count)
			bits := before - r.Remaining()
			t.addToChannel(ch, bits)
			each(predicted.ID, bits)
		}
	}
}

// addPayload counts the payload of one of a method's frames. If its shape is not known, no field is counted.
func (t *tally) addPayload(method *rpc.Entry, kind message.Kind, fields wire.View, payload []byte) {
	t.makeMaps()
	t.rpcs[method.Name] += 8 * uint64(len(payload))
	if shape := method.ShapeOf(kind); shape != nil && len(payload) > 0 {
		r := message.PayloadDelta(payload)
		plan, count := t.planFor(shape)
		plan.Skim(&r, nil, fields, count)
	}
}
