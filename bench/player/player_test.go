package player

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestEveryCodecDeliversTheLastPlayer(t *testing.T) {
	w := Synthetic(2, 200)
	want := w.players[len(w.players)-1]
	if err := PlayerCodec.Quantize(&want); err != nil {
		t.Fatal(err)
	}
	for _, codec := range w.Codecs() {
		if _, err := codec.Encode(); err != nil {
			t.Fatal(err)
		}
		if err := codec.Decode(); err != nil {
			t.Fatal(err)
		}
		sent := tupleOf(&w.players[len(w.players)-1])
		if got := codec.Last(); got != sent {
			if diff := cmp.Diff(tupleOf(&want), got, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
				t.Errorf("%s (-want +got):\n%s", codec.Name, diff)
			}
		}
	}
}

func BenchmarkCodecs(b *testing.B) {
	w := Synthetic(8, 6000)
	for _, codec := range w.Codecs() {
		run := func(name string, pass func() error) {
			b.Run(codec.Name+"/"+name, func(b *testing.B) {
				if _, err := codec.Encode(); err != nil {
					b.Fatal(err)
				}
				b.ReportAllocs()
				for b.Loop() {
					if err := pass(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*w.Len()), "ns/player")
			})
		}
		run("encode", func() error {
			_, err := codec.Encode()
			return err
		})
		run("decode", codec.Decode)
	}
}
