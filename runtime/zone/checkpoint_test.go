package zone

import (
	"testing"

	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/world"
)

// BenchmarkCheckpoint measures the pause between two ticks in which a checkpoint of
// 10,000 entities is encoded. For comparison, it also measures a plain save of the same world.
func BenchmarkCheckpoint(b *testing.B) {
	r, game := newDetachedRegion(b, Protocol)
	for i := range 10_000 {
		body := BodyChannel.With(Body{Pos: Vec{X: float32(i % 1000)}})
		score := ScoreChannel.With(Score{Points: int64(i)})
		if _, err := game.World().Spawn(world.Server, body, score); err != nil {
			b.Fatal(err)
		}
	}
	b.Run("save", func(b *testing.B) { benchmarkEncoding(b, game.Save) })
	b.Run("checkpoint", func(b *testing.B) { benchmarkEncoding(b, r.checkpoints.encode) })
}

func benchmarkEncoding(b *testing.B, encodeWorld func() ([]byte, error)) {
	size := 0
	for b.Loop() {
		data, err := encodeWorld()
		if err != nil {
			b.Fatal(err)
		}
		size = len(data)
	}
	b.ReportMetric(float64(size), "bytes")
}
