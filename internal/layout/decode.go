package layout

import "github.com/netgen-go/netgen/runtime/wire"

// Shape returns a [wire.Shape] that decodes the struct without generated code. Its Decode predicts nothing from
// the older baseline, and its Encode is nil.
func (p *Plan) Shape() *wire.Shape {
	return &wire.Shape{
		Lanes:       p.Words,
		Blobs:       p.Blobs,
		PublicLanes: p.PublicWords,
		PublicBlobs: p.PublicBlobs,
		Decode:      p.decode,
	}
}

func (p *Plan) decode(r *wire.Reader, out *wire.State, base *wire.Baseline, view wire.View) {
	copy(out.Lanes, base.New)
	for _, section := range p.Sections {
		if section.InView(view) {
			section.decode(r, out.Lanes)
		}
	}
	for _, s := range p.Sections {
		if s.InView(view) {
			r.Blobs(out.Blobs[s.FirstBlob:s.EndBlob], base.Blobs[s.FirstBlob:s.EndBlob])
		}
	}
}

// decode reads a delta and applies it to lanes, which must hold the baseline.
func (b *Body) decode(r *wire.Reader, lanes []uint32) {
	for _, vector := range b.Vectors {
		changes := readVector(r, vector, lanes)
		for i, lane := range vector {
			lane.move(lanes, changes[i])
		}
	}
	for _, group := range b.Discrete {
		changed := readChanged(r, group)
		for i, lane := range group {
			switch {
			case changed>>i&1 == 0:
			case lane.Flips():
				lanes[lane.Word] ^= 1
			case lane.Absolute():
				lanes[lane.Word] = uint32(r.Take(uint(lane.Bits()))) + uint32(lane.Leaf.Lo)
			default:
				lane.move(lanes, r.Int())
			}
		}
	}
	for _, loop := range b.Loops {
		for i := r.Next(-1, loop.Len); i < loop.Len; i = r.Next(i, loop.Len) {
			loop.Element.decode(r, lanes[loop.Word+i*loop.ElementWords:])
		}
	}
}

// readVector reads the changes in a vector that has only one baseline. For a smooth quaternion it also updates the
// first lane.
func readVector(r *wire.Reader, vector []Lane, lanes []uint32) [3]int64 {
	leaf := vector[0].Leaf
	resting := (&wire.Baseline{}).Forecast(wire.Triple{}, wire.Triple{})
	var change wire.Triple
	switch {
	case !leaf.Smooth:
		change.X, change.Y, change.Z = r.Wide(len(vector))
	case leaf.Kind == Quat:
		change, lanes[leaf.Word] = r.SmoothQuat(resting, lanes[leaf.Word])
	default:
		change = r.Smooth(resting, len(vector))
	}
	return [...]int64{change.X, change.Y, change.Z}
}

// readChanged returns a mask with one bit for each lane of a discrete group, which is set if the lane changed.
func readChanged(r *wire.Reader, group []Lane) uint64 {
	changed := r.Take(1)
	if changed != 0 && len(group) > 1 {
		changed = r.Take(uint(len(group)))
	}
	return changed
}

// move adds the amount "by" to this lane's value in lanes.
func (l Lane) move(lanes []uint32, by int64) {
	at := lanes[l.Word:]
	switch {
	case l.Leaf.Wide():
		at[0], at[1] = wire.Split(wire.Join(at[0], at[1]) + by)
	case l.Leaf.Kind == Angle:
		at[0] = wire.Wrap(at[0]+uint32(by), int32(l.Leaf.Lo), int32(l.Leaf.Span+1))
	default:
		at[0] += uint32(by)
	}
}
