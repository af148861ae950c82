package zoo

import (
	"image/color"
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"time"

	"github.com/netgen-go/netgen/gen/internal/zoo/foreign"
)

// mutate gives each part of v a new value with the given chance. Values are
// valid to send, but often out of range or not finite.
func mutate(r *rand.Rand, v reflect.Value, chance float64) {
	switch v.Kind() {
	case reflect.Array:
		for i := range v.Len() {
			mutate(r, v.Index(i), chance)
		}
		return
	case reflect.Struct:
		if !isOpaque(v.Type()) {
			for field, value := range v.Fields() {
				if (field.IsExported() || field.Anonymous) && field.Tag.Get("net") != "-" {
					mutate(r, value, chance)
				}
			}
			return
		}
	}
	if r.Float64() < chance && !setSpecial(r, v) {
		setRandom(r, v)
	}
}

func isOpaque(t reflect.Type) bool {
	return t == reflect.TypeFor[time.Time]() || t == reflect.TypeFor[netip.Addr]() ||
		t == reflect.TypeFor[foreign.Fixed]() || t == reflect.TypeFor[foreign.Interval]() ||
		t == reflect.TypeFor[Buff]()
}

func pick[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

func setSpecial(r *rand.Rand, v reflect.Value) bool {
	switch p := v.Addr().Interface().(type) {
	case *Mode:
		*p = pick(r, Back, Idle, Walk, Fly)
	case *Team:
		*p = pick(r, Red, Blue)
	case *Ability:
		*p = pick[Ability](r, nil, *random[Fireball](r), random[Heal](r), &Rest{}, *random[w](r))
	case *Target:
		*p = pick[Target](r, nil, *random[Cell](r), *random[Spot](r))
	case *foreign.Fixed:
		*p = foreign.FixedOf(10 * r.Float64())
	case *foreign.Interval:
		*p = foreign.IntervalOf(*random[foreign.Fixed](r), *random[foreign.Fixed](r), r.IntN(2) == 0)
	case **big.Int:
		*p = pick(r, nil, big.NewInt(1+r.Int64N(1<<62)))
	case *color.Color:
		*p = *random[color.RGBA](r)
	case *Buff:
		marks := pick(r, nil, []int8{}, []int8{-1, 2})
		*p = Buff{Power: float32(1 + r.IntN(10)), Team: pick(r, Red, Blue), Marks: marks}
	case *time.Time:
		*p = time.Unix(r.Int64N(1<<32), r.Int64N(1e9)).UTC()
	case *netip.Addr:
		*p = netip.AddrFrom4([4]byte{127, 0, 0, byte(r.Uint32())})
	default:
		return false
	}
	return true
}

func setRandom(r *rand.Rand, v reflect.Value) {
	bits := r.Uint64() >> r.UintN(64) * pick[uint64](r, 1, math.MaxUint64)
	switch {
	case v.CanInt():
		v.SetInt(int64(bits))
	case v.CanUint():
		v.SetUint(bits)
	case v.CanFloat():
		v.SetFloat(pick(r, r.NormFloat64(), r.NormFloat64(), 200*r.NormFloat64(), math.Float64frombits(r.Uint64()),
			pick(r, 0, 0.5, -0.5, 180, -180, 360, math.Copysign(0, -1), math.Inf(1), math.NaN())))
	case v.Kind() == reflect.Bool:
		v.SetBool(bits&1 == 0)
	case v.Kind() == reflect.String:
		v.SetString(pick(r, "", "a", "Zoë|龍", "\x00\xff"))
	case r.IntN(4) == 0:
		v.SetZero()
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		mutate(r, v.Elem(), 1)
	case v.Kind() == reflect.Slice:
		n := r.IntN(4)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			mutate(r, v.Index(i), 1)
		}
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range r.IntN(4) {
			key := reflect.New(v.Type().Key()).Elem()
			value := reflect.New(v.Type().Elem()).Elem()
			mutate(r, key, 1)
			mutate(r, value, 1)
			if key.Equal(key) { // a NaN key could never be compared
				v.SetMapIndex(key, value)
			}
		}
	}
}

func random[T any](r *rand.Rand) *T {
	v := new(T)
	mutate(r, reflect.ValueOf(v).Elem(), 1)
	return v
}
