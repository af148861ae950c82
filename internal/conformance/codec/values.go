package codec

import (
	"cmp"
	"encoding"
	"fmt"
	"hash/fnv"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"

	"github.com/netgen-go/netgen/internal/conformance/neutral"
	"github.com/netgen-go/netgen/internal/layout"
)

// filler sets a struct to the random value that it has at one time.
//
// Each part of the value is a function of its path and of the time. Floats mostly move steadily, and other parts mostly
// stay as they were. So the deltas between nearby times use predictions, smooth codes and edits, as those of a game do.
type filler struct {
	pkg  *Package
	seed uint64
	time int
	// isWild allows values that break their tags.
	isWild bool
	// isInKey is true inside the key of a map, which must have a portable value.
	isInKey bool
}

// random returns a generator that depends only on the seed, a path and an epoch.
func (f filler) random(path string, epoch int) *rand.Rand {
	hash := fnv.New64a()
	fmt.Fprint(hash, path, "@", epoch)
	return rand.New(rand.NewPCG(f.seed, hash.Sum64()))
}

// held returns a generator that gives the same numbers for a few consecutive times.
func (f filler) held(path string) *rand.Rand {
	return f.random(path, f.time/pick(f.random(path, -1), 1, 2, 5, 1000))
}

// breaksTags reports whether the part at a path is one of the few that are invalid at this time.
func (f filler) breaksTags(path string, oneIn int) bool {
	return f.isWild && !f.isInKey && f.random(path+"!", f.time).IntN(oneIn) == 0
}

func pick[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

func (f filler) fill(n *layout.Node, v reflect.Value, path string) {
	for _, inverse := range f.pkg.Inverses {
		if back := reflect.ValueOf(inverse); back.Type().Out(0) == v.Type() {
			sent := reflect.New(back.Type().In(0)).Elem()
			f.fill(n, sent, path)
			v.Set(back.Call([]reflect.Value{sent})[0])
			return
		}
	}
	switch cmp.Or(n.Inline, n.Kind) {
	case layout.Struct:
		for _, field := range n.Fields {
			f.fill(field, v.FieldByName(field.Name), path+"."+field.Name)
		}
	case layout.Array:
		f.fillElements(n.Elem, v, path)
	case layout.Bool:
		v.SetBool(f.held(path).IntN(2) == 0)
	case layout.Int:
		setInteger(v, f.integer(n, v.Type(), path))
	case layout.Enum:
		f.fillEnum(n, v, path)
	case layout.Float, layout.Grid, layout.Angle:
		v.SetFloat(f.float(n, path))
	case layout.Quat:
		f.fillQuat(n, v, path)
	case layout.String:
		v.SetString(f.text(n, path))
	case layout.Custom:
		// The one custom type of the random schemas accepts any bytes.
		_ = v.Addr().Interface().(encoding.BinaryUnmarshaler).UnmarshalBinary([]byte(f.text(n, path)))
	default:
		if f.held(path+"?").IntN(6) > 0 {
			f.fillContainer(n, v, path)
		}
	}
}

func (f filler) fillElements(element *layout.Node, v reflect.Value, path string) {
	// A slice sometimes loses its first element, so that edits must move the others.
	first := 0
	if v.Kind() == reflect.Slice {
		first = f.time / 4
	}
	for i := range v.Len() {
		slower := f
		if v.Len() > 4 && i%4 > 0 {
			// Most elements of a long array stay as they are.
			slower.time = f.time / 8
		}
		slower.fill(element, v.Index(i), fmt.Sprint(path, "[", first+i))
	}
}

// length returns the length of a value of variable size. It is at most usual, unless it is too long on purpose.
func (f filler) length(n *layout.Node, path string, usual int) int {
	limit := n.Len
	if n.Inline != "" {
		limit = n.Fields[1].Len
	}
	if limit < 50 && f.breaksTags(path, 20) {
		return limit + 1
	}
	return min(f.held(path).IntN(usual+1), limit)
}

func (f filler) text(n *layout.Node, path string) string {
	length := f.length(n, path, pick(f.random(path, -2), 4, 4, 120))
	r := f.random(path, -3)
	var text strings.Builder
	for text.Len() < length {
		piece := pick(r, "a", "b", "Z", "\x00", "ë", "龍", "🙂", "\ufeff", "aaaaaaaaaaaaaaaaaaaa", "xyzxyzxyzxyzxyzxyz")
		if text.Len()+len(piece) > length {
			piece = "."
		}
		text.WriteString(piece)
	}
	return text.String()
}

func (f filler) fillContainer(n *layout.Node, v reflect.Value, path string) {
	switch n.Kind {
	case layout.Bytes:
		v.SetBytes(append([]byte{}, f.text(n, path)...))
	case layout.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(n.Elem, v.Elem(), path+"*")
	case layout.Union:
		f.fillUnion(pick(f.held(path), n.Fields...), v, path)
	case layout.Map:
		v.Set(reflect.MakeMap(v.Type()))
		keys := f
		keys.isInKey = true
		keys.time = f.time / 4
		for i := range f.length(n, path, 4) {
			key := reflect.New(v.Type().Key()).Elem()
			element := reflect.New(v.Type().Elem()).Elem()
			keys.fill(n.Key, key, fmt.Sprint(path, "{", i))
			f.fill(n.Elem, element, fmt.Sprint(path, "[", i))
			v.SetMapIndex(key, element)
		}
	default:
		element := n.Elem
		if n.Inline != "" {
			element = n.Fields[1].Elem
		}
		length := f.length(n, path, 6)
		v.Set(reflect.MakeSlice(v.Type(), length, length))
		f.fillElements(element, v, path)
	}
}

func (f filler) fillUnion(member *layout.Node, v reflect.Value, path string) {
	for _, example := range f.pkg.Members {
		held := reflect.ValueOf(example)
		if structType := reflect.Indirect(held).Type(); structType.Name() == member.Name {
			value := reflect.New(structType)
			f.fill(member, value.Elem(), path)
			if held.Kind() != reflect.Pointer {
				value = value.Elem()
			}
			v.Set(value)
		}
	}
}

func (f filler) fillEnum(n *layout.Node, v reflect.Value, path string) {
	literal := pick(f.held(path), n.Constants...).Value
	isUndeclared := f.breaksTags(path, 20)
	switch {
	case isUndeclared && v.Kind() == reflect.String:
		v.SetString("undeclared")
	case isUndeclared:
		setInteger(v, big.NewInt(77))
	case v.Kind() == reflect.String:
		text, _ := strconv.Unquote(literal) // The layout has only valid literals.
		v.SetString(text)
	default:
		setInteger(v, parseInteger(literal))
	}
}

func parseInteger(decimal string) *big.Int {
	n, _ := new(big.Int).SetString(decimal, 10) // The layout has only valid numbers.
	return n
}

// setInteger stores a number, and wraps it if the type cannot hold it.
func setInteger(v reflect.Value, n *big.Int) {
	if v.CanInt() {
		v.SetInt(n.Int64())
	} else {
		v.SetUint(n.Uint64())
	}
}

func (f filler) integer(n *layout.Node, goType reflect.Type, path string) *big.Int {
	r := f.held(path)
	loText, hiText := n.IntBounds()
	lo := parseInteger(loText)
	hi := parseInteger(hiText)
	if goType.Name() == "ID" || goType.Name() == "Peer" {
		// A client may hold these as floats.
		hi.SetInt64(1<<53 - 1)
	}
	small := new(big.Int).SetUint64(r.Uint64() >> (12 + r.IntN(53)))
	if f.breaksTags(path, 4) {
		return small
	}
	value := pick(r,
		lo, hi, small, new(big.Int).Neg(small), new(big.Int).Add(lo, small), new(big.Int).Sub(hi, small),
		new(big.Int).SetUint64(r.Uint64()),
	)
	count := new(big.Int).Sub(hi, lo)
	count.Add(count, big.NewInt(1))
	wrapped := new(big.Int).Sub(value, lo)
	return wrapped.Mod(wrapped, count).Add(wrapped, lo)
}

// drift returns how many steps a float has moved since time 0.
func (f filler) drift(path string) float64 {
	// The floats of one struct or array share a kind of motion, so that a whole vector can be steady.
	group := f.random(path[:strings.LastIndexAny(path, ".[{*")], -1)
	noise := pick(group, 0, 0, 0.4, 1, 3, 8, 30, 1e4, 1e12)
	r := f.random(path, -2)
	if r.IntN(4) == 0 {
		return 0
	}
	return float64(f.time)*r.NormFloat64()*pick(r, 0.3, 5, 200) + noise*f.random(path, f.time).NormFloat64()
}

// oddFloat returns a value that is likely to be out of range, or to be a tie when it is rounded.
func oddFloat(r *rand.Rand, step float64) float64 {
	// This is the NaN that other languages make. Go's own has another bit set.
	nan := math.Float64frombits(0x7ff8 << 48)
	return pick(r, nan, math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 0, 1e30, -1e300, 360, -180, -1e-9,
		step/2, 1.5*step, -2.5*step, 1000*r.NormFloat64())
}

func (f filler) float(n *layout.Node, path string) float64 {
	step := 0.001
	if n.Kind != layout.Float {
		step = n.Step()
	}
	if f.breaksTags(path, 3) {
		return oddFloat(f.random(path, f.time), step)
	}
	lo := n.Min
	hi := n.Max
	if n.Kind == layout.Float && !n.Bounded {
		lo = -1e30
		hi = 1e30
	}
	r := f.random(path, -3)
	start := pick(r, 0, 100*r.NormFloat64(), lo, hi, lo/2+hi/2)
	x := start + step*f.drift(path)
	if n.IsAngle() {
		return x
	}
	// Adding zero turns a negative zero into a positive one.
	return min(max(x, lo), hi) + 0
}

func (f filler) fillQuat(n *layout.Node, v reflect.Value, path string) {
	var components [4]float64
	norm := 0.0
	for i := range components {
		componentPath := fmt.Sprint(path, "[", i)
		r := f.random(componentPath, -3)
		// Equal components test the rules for ties.
		components[i] = pick(r, 0.5, -0.5, r.NormFloat64()) + math.Ldexp(f.drift(componentPath), -n.Bits)
		norm = math.Hypot(norm, components[i])
	}
	isOdd := f.breaksTags(path, 3)
	r := f.random(path, f.time)
	isZero := r.IntN(3) == 0
	for i, field := range n.Fields {
		x := components[i] / norm
		if isOdd && isZero {
			x = 0
		} else if isOdd {
			x = pick(r, x, 2*x, 0, oddFloat(r, 1))
		}
		neutral.Component(v, field.Name).SetFloat(x)
	}
}
