package message

import (
	"bytes"
	"errors"
	"testing"

	"github.com/netgen-go/netgen/runtime/protocol"
)

func TestAMessageSurvivesAnyPacingAndAnyCuts(t *testing.T) {
	sent := bytes.Repeat([]byte("netgen"), 6000)
	for _, budget := range []int{1, 31, 32, 1000, maxPiece + 1, 1 << 20} {
		var out Outbox
		var stream Buffer
		out.Begin().Raw(sent)
		for out.Busy() {
			out.Flush(&stream, budget)
		}

		var in Inbox
		var got []byte
		for i := range stream {
			in.Feed(stream[i : i+1])
			got, _ = in.Next(len(sent))
		}
		if !bytes.Equal(got, sent) || in.Read != out.Sent {
			t.Errorf("budget %d: %d bytes arrived", budget, len(got))
		}
	}
}

func TestAMessageOverTheLimitIsRefusedAtItsHeader(t *testing.T) {
	var in Inbox
	in.Feed(appendPieceHeader(nil, lastPiece, 101))
	if _, err := in.Next(100); !errors.Is(err, protocol.TooLarge) {
		t.Errorf("got %v", err)
	}
}

func FuzzInbox(f *testing.F) {
	hostile := &protocol.Refusal{Code: protocol.Kicked, Reason: "\x1b[2J"}
	f.Add(AppendGoodbye(appendPiece(nil, morePieces, []byte("abc")), hostile))
	f.Fuzz(func(t *testing.T, input []byte) {
		const limit = 64
		var in Inbox
		in.Feed(input)
		data, err := in.Next(limit)
		for data != nil && len(data) <= limit {
			data, err = in.Next(limit)
		}
		if data != nil || err != nil && Printable(err.Error()) != err.Error() {
			t.Errorf("got %q, %q", data, err)
		}
	})
}
