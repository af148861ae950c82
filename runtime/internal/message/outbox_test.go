package message

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/netgen-go/netgen/runtime/wire"
)

func TestAMessageArrivesWholeHoweverItWasWritten(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var (
			outbox Outbox
			stream Buffer
			want   wire.Writer
		)
		w := outbox.Begin()
		for range random.IntN(20) {
			n := random.Uint64N(1 << 20)
			switch random.IntN(3) {
			case 0:
				w.Count(n)
				want.Count(n)
			case 1:
				borrowed := bytes.Repeat([]byte{byte(n)}, random.IntN(40_000))
				outbox.Borrow(borrowed)
				want.Raw(borrowed)
			default:
				outbox.Suspend()
				outbox.Flush(&stream, random.IntN(50_000))
				if !outbox.Busy() {
					t.Fatalf("seed %d: a suspended outbox is not busy", seed)
				}
				w = outbox.Resume()
			}
		}
		w.Bool(true)
		want.Bool(true)
		for outbox.Busy() {
			outbox.Flush(&stream, 1+random.IntN(20_000))
		}
		var inbox Inbox
		inbox.Feed(stream)
		got, err := inbox.Next(1 << 30)
		countsAgree := outbox.Size() == uint64(len(got)) && inbox.Read == outbox.Sent
		if err != nil || !bytes.Equal(got, want.Bytes()) || !countsAgree {
			t.Fatalf("seed %d: %d of %d bytes arrived, and the size is %d: %v",
				seed, len(got), len(want.Bytes()), outbox.Size(), err)
		}
	}
}
