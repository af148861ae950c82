package codec

import (
	"github.com/netgen-go/netgen/internal/edit"
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/wire"
)

// recordDeltas records a sample's deltas from zero, and against each number of baselines that earlier samples allow.
func (r *recorder[T]) recordDeltas(sample int) {
	r.recordDelta(delta{Sample: sample, Newer: fromZero, Older: fromZero, Far: fromZero})
	newer := sample - pick(r.rand, 1, 1, 1, 2)
	if newer < 0 {
		return
	}
	r.recordDelta(delta{Sample: sample, Newer: newer, Older: newer, Far: newer})
	older := newer - pick(r.rand, 1, 1, 1, 3)
	for _, far := range []int{older, older - 1, older - 5} {
		if far < 0 {
			return
		}
		// Now and then the time is as late as the history allows, so that predictions overflow.
		now := uint64(pick(r.rand, sample, sample, sample, sample, newer+limits.History-1))
		r.recordDelta(delta{
			Sample:   sample,
			Newer:    newer,
			Older:    older,
			Far:      far,
			Slope:    int32(wire.SlopeOf(uint64(older), uint64(newer), now)),
			FarSlope: int32(wire.FarSlopeOf(uint64(far), uint64(newer), now)),
		})
	}
}

func (r *recorder[T]) stateOrZero(sample int) wire.State {
	if sample == fromZero {
		return r.layout.NewState()
	}
	return r.states[sample]
}

// recordDelta completes a vector whose baselines are chosen.
func (r *recorder[T]) recordDelta(vector delta) {
	vector.IsOwner = r.rand.IntN(3) > 0
	view := viewOf(vector.IsOwner)
	newer := r.stateOrZero(vector.Newer)
	baseline := &wire.Baseline{
		New:      newer.Lanes,
		Old:      r.stateOrZero(vector.Older).Lanes,
		Far:      r.stateOrZero(vector.Far).Lanes,
		Blobs:    newer.Blobs,
		Slope:    wire.Slope(vector.Slope),
		FarSlope: wire.FarSlope(vector.FarSlope),
	}
	encode := func(blobs wire.BlobEncoder) *wire.Writer {
		w := &wire.Writer{}
		w.EncodeBlobsWith(blobs)
		w.Reserve(r.layout.MaxBits)
		r.layout.Encode(w, &r.states[vector.Sample], baseline, view)
		return w
	}
	plain := encode(nil)
	vector.Bytes = plain.Bytes()
	vector.Bits = plain.Len()
	toDamage := vector.Bytes
	if r.layout.Blobs > 0 {
		edits := &edit.Encoder{Cache: &edit.Cache{}, Room: limits.MaxEditedBytes}
		vector.Edited = encode(edits).Bytes()
		vector.EditedBytes = limits.MaxEditedBytes - edits.Room
		toDamage = vector.Edited
	}
	for range 2 {
		vector.Damaged = append(vector.Damaged, r.receive(r.damage(toDamage), baseline, view))
	}
	r.vectors.Deltas = append(r.vectors.Deltas, vector)
}

// receive decodes and unpacks a delta, as a client does with one in a changes message.
func (r *recorder[T]) receive(data []byte, baseline *wire.Baseline, view wire.View) damaged {
	var received wire.State
	received.Set(&wire.State{Lanes: baseline.New, Blobs: baseline.Blobs})
	reader := wire.ReaderOn(data)
	maxBlob := r.root.MaxBlobBytes(limits.MaxEditedBytes)
	reader.DecodeBlobsWith(&edit.Decoder{Room: limits.MaxEditedBytes, MaxBlob: maxBlob})
	r.layout.Decode(&reader, &received, baseline, view)
	value := new(T)
	if reader.Finish() != nil || r.layout.Store(value, &received, view) != nil {
		return damaged{Bytes: data, IsRefused: true}
	}
	return damaged{Bytes: data, State: stateOf(received), Arrives: r.formIfPortable(value)}
}
