package zoo

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// The runtime sends a predicted value as changes to its numbers, which it finds from the struct's layout.
func TestAPredictedValueArrivesBitForBit(t *testing.T) {
	t.Run("Integers", arrivesExactly(IntegersChannel, IntegersCodec))
	t.Run("Floats", arrivesExactly(FloatsChannel, FloatsCodec))
	t.Run("Slider", arrivesExactly(SliderChannel, SliderCodec))
	t.Run("Inlines", arrivesExactly(InlinesChannel, InlinesCodec))
	t.Run("Arrays", arrivesExactly(ArraysChannel, ArraysCodec))
}

func arrivesExactly[T any](channel *world.Channel[T], codec wire.Codec[T]) func(*testing.T) {
	return func(t *testing.T) {
		exactBytes := func(v *T) []byte {
			data, err := codec.AppendExact(nil, v)
			must(t, err)
			return data
		}
		// Random values are often out of range, which the server reports.
		s, err := server.New(Protocol, server.Config{OnError: func(error) {}})
		must(t, err)
		var restored []byte
		c, err := client.New(Protocol, client.Config{
			// Step clears the value, so that every snapshot causes a rollback.
			Step: func(w *world.World) {
				for _, v := range channel.Simulated(w) {
					*v = *new(T)
				}
			},
			OnRestore: func(w *world.World) {
				for _, v := range channel.Simulated(w) {
					restored = exactBytes(v)
				}
			},
			OnError: func(err error) { t.Error(err) },
		})
		must(t, err)
		network := nettest.New(s, 1)
		network.Join(c, nettest.Link{Delay: 20 * time.Millisecond})
		network.Advance(time.Second)

		r := rand.New(rand.NewPCG(13, 14))
		e, err := s.World().Spawn(c.World().Local(), channel.With(*random[T](r)))
		must(t, err)
		for range 100 {
			mutate(r, reflect.ValueOf(channel.Get(e)).Elem(), r.Float64())
			network.Advance(300 * time.Millisecond)
			if want := exactBytes(channel.Get(e)); !bytes.Equal(restored, want) {
				t.Fatalf("the client has\n%x, and the server\n%x", restored, want)
			}
		}
	}
}
