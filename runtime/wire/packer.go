package wire

import (
	"bytes"
	"math"
)

// Packer turns values into lanes and blobs, and records what was wrong with the values.
// The zero value is ready to use.
type Packer struct {
	// err describes the first field that could not be sent.
	err error
	// clamped is a ring buffer of the names of the most recently clamped fields. Its size is fixed so that
	// clamping never allocates.
	clamped [8]string
	// clamps is the number of times that a field has been clamped since the last Reset.
	clamps uint
	// clampedInteger is the most recently clamped integer field, or "".
	clampedInteger string
	// blob is the writer for the blob that is being built.
	blob Writer
	// changedBlobs says whether each of the blobs that are still to come must be packed. If it is empty, all must be.
	changedBlobs []bool
	// entries is a stack with the entries of each map that is being written.
	entries []entry
	// sorted is scratch space for SortEntries.
	sorted []byte
}

// Reset forgets the error and the clamped fields, and keeps p's memory.
func (p *Packer) Reset() {
	p.err = nil
	p.clamps = 0
	p.clampedInteger = ""
	p.changedBlobs = nil
}

// PackOnly makes the next call of [Layout.Pack] leave alone the blobs that a [Tracker] has found unchanged.
func (p *Packer) PackOnly(changedBlobs []bool) { p.changedBlobs = changedBlobs }

// NextBlob reports whether the next blob of the struct must be packed.
func (p *Packer) NextBlob() bool {
	if len(p.changedBlobs) == 0 {
		return true
	}
	changed := p.changedBlobs[0]
	p.changedBlobs = p.changedBlobs[1:]
	return changed
}

// Err returns an error for the first field that could not be sent, or nil.
func (p *Packer) Err() error { return p.err }

// Clamped returns the names of up to eight fields whose values were out of range and were clamped.
func (p *Packer) Clamped() []string { return p.clamped[:min(p.clamps, uint(len(p.clamped)))] }

// ClampedInteger returns the most recently clamped field that is an integer, or "" if there is none.
func (p *Packer) ClampedInteger() string { return p.clampedInteger }

// Refuse records that a field holds a value that cannot be sent. Only the first such field is kept.
func (p *Packer) Refuse(field string, cause error) {
	if p.err == nil {
		p.err = &FieldError{Field: field, Err: cause}
	}
}

func (p *Packer) clamp(field string) {
	p.clamped[p.clamps%uint(len(p.clamped))] = field
	p.clamps++
}

// Grid quantises x to the nearest whole number of steps, and clamps that number to [lo, hi]. perUnit is 1 divided
// by the step. A value that is not finite counts as zero.
func (p *Packer) Grid(x, perUnit, lo, hi float64, field string) int64 {
	point := round(x * perUnit)
	if uint64(point-int64(lo)) > uint64(int64(hi-lo)) {
		p.clamp(field)
		// This tests for NaN and the infinities cheaply enough that Grid can be inlined.
		if x-x != 0 {
			x = 0
		}
		point = int64(min(max(x*perUnit, lo), hi))
	}
	return point
}

// Angle quantises x to the nearest whole number of steps, and wraps that number into [first, first+steps).
// perUnit is 1 divided by the step, and the parameter steps is the number of steps in a full circle.
func (p *Packer) Angle(x, perUnit, first, steps float64, field string) int64 {
	q := math.RoundToEven(x * perUnit)
	if q >= first && q < first+steps {
		return int64(q)
	}
	if !finite(q) {
		p.clamp(field)
		q = 0
	}
	q = math.Mod(math.Mod(q, steps)-first, steps)
	if q < 0 {
		q += steps
	}
	return int64(first + q)
}

// Float is the set of types that are sent as floating-point numbers.
type Float interface{ ~float32 | ~float64 }

// Integer is the set of types that are sent as whole numbers.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Clamp returns v within [lo, hi]. A float that is not finite counts as zero.
func Clamp[T Integer | Float](p *Packer, v, lo, hi T, field string) T {
	if v >= lo && v <= hi {
		return v
	}
	p.clamp(field)
	// This tests whether T is an integer type, because only integer division makes 1/2 zero.
	if T(1)/2 == 0 {
		p.clampedInteger = field
	}
	if !finite(float64(v)) {
		v = 0
	}
	return min(max(v, lo), hi)
}

// WrapFloat returns the angle v within [lo, hi), unchanged if it is already there.
func WrapFloat[T Float](p *Packer, v, lo, hi T, field string) T {
	if !finite(float64(v)) {
		p.clamp(field)
		v = 0
	}
	if v >= lo && v < hi {
		return v
	}
	period := float64(hi) - float64(lo)
	offset := math.Mod(float64(v)-float64(lo), period)
	if offset < 0 {
		offset += period
	}
	// A value just under lo can be rounded to hi itself, which is out of range.
	v = T(float64(lo) + offset)
	if v >= lo && v < hi {
		return v
	}
	return lo
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Begin starts a blob and returns the writer for it.
func (p *Packer) Begin() *Writer {
	p.blob.Reset()
	return &p.blob
}

// End stores the finished blob in *dst. States share their blobs, so a blob is never modified. If the
// content has changed, End allocates a new blob.
func (p *Packer) End(dst *[]byte) {
	if blob := p.blob.Bytes(); !bytes.Equal(*dst, blob) {
		*dst = bytes.Clone(blob)
	}
}
