package zoo

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/wire"
)

// editInPlace changes a few of the things that v points to, as gameplay does, without replacing their containers.
func editInPlace(r *rand.Rand, v reflect.Value) {
	switch kind := v.Kind(); {
	case r.IntN(12) == 0 || isOpaque(v.Type()) || kind == reflect.Pointer && v.Type().Elem().PkgPath() == "math/big":
		mutate(r, v, 0.1)
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("net") != "-" {
				editInPlace(r, value)
			}
		}
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range v.Len() {
			editInPlace(r, v.Index(i))
		}
	case kind == reflect.Pointer && !v.IsNil():
		editInPlace(r, v.Elem())
	case kind == reflect.Interface && v.Elem().Kind() == reflect.Pointer:
		editInPlace(r, v.Elem().Elem())
	case kind == reflect.Map:
		for _, key := range v.MapKeys() {
			value := reflect.New(v.Type().Elem()).Elem()
			value.Set(v.MapIndex(key))
			editInPlace(r, value)
			v.SetMapIndex(key, pick(r, value, value, value, value, reflect.Value{}))
		}
	}
}

func TestTrackSeesEveryChangeToABlob(t *testing.T) {
	t.Run("Containers", tracks(&netgenContainers_layout, 2))
	t.Run("Caster", tracks(&netgenCaster_layout, 0))
	t.Run("Converted", tracks(&netgenConverted_layout, netgenConverted_layout.Blobs))
}

// tracks edits a value again and again. Only a few blobs, those that cannot be compared, may ever seem to have changed
// when nothing has.
func tracks[T any](l *wire.Layout[T], incomparable int) func(*testing.T) {
	return func(t *testing.T) {
		r := rand.New(rand.NewPCG(7, 8))
		maxBlob := layout.Generated(l.Fields).MaxBlobBytes(limits.MaxEditedBytes)
		v := random[T](r)
		var last T
		var tracker wire.Tracker
		l.Track(&tracker, &last, v)
		before := l.NewState()
		l.Pack(&wire.Packer{}, &before, v)
		for range 1500 {
			editInPlace(r, reflect.ValueOf(v).Elem())
			tracker.Reset()
			l.Track(&tracker, &last, v)
			whole, partial := l.NewState(), l.NewState()
			l.Pack(&wire.Packer{}, &whole, v)
			partial.Set(&before)
			var packer wire.Packer
			packer.PackOnly(tracker.Blobs())
			l.Pack(&packer, &partial, v)
			for i, blob := range whole.Blobs {
				if !bytes.Equal(blob, partial.Blobs[i]) || len(blob) > maxBlob {
					t.Fatalf("blob %d is %x, and packing only what changed gives %x", i, blob, partial.Blobs[i])
				}
			}
			before = whole

			tracker.Reset()
			l.Track(&tracker, &last, v)
			changed := slices.DeleteFunc(slices.Clone(tracker.Blobs()), func(changed bool) bool { return !changed })
			if len(tracker.Blobs()) != l.Blobs || len(changed) > incomparable {
				t.Fatalf("with no edit, the blobs that changed are %v", tracker.Blobs())
			}
		}
	}
}
