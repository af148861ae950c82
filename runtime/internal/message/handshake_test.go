package message

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

func TestAnotherWireVersionIsNamed(t *testing.T) {
	if _, err := ParseHello([]byte(magic + "\x09")); !errors.Is(err, protocol.WireMismatch) {
		t.Errorf("got %v", err)
	}
}

func TestOldestLeavesACurrentNamesakeAlone(t *testing.T) {
	packages := []protocol.Package{
		{Name: "session", Major: 1, Hashes: []uint64{1}},
		{Name: "session", Major: 1, Hashes: []uint64{2, 3}},
	}
	minors, err := Negotiate(packages, map[string]protocol.Version{"session": {Major: 1, Minor: 1}}, OffersOf(packages))
	if diff := cmp.Diff([]int{0, 1}, minors); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func FuzzHandshake(f *testing.F) {
	var w wire.Writer
	NewHello(NewestVersion, []protocol.Package{{Name: "game", Hashes: []uint64{7}}}, "t").Write(&w)
	f.Add(w.Bytes())
	f.Add([]byte{1, 0, 3, 0, 0, 0x5a, 1})
	f.Fuzz(func(t *testing.T, input []byte) {
		if hello, err := ParseHello(input); err == nil {
			var w wire.Writer
			hello.Write(&w)
			if again, _ := ParseHello(w.Bytes()); !cmp.Equal(hello, again) {
				t.Errorf("%+v came back as %+v", hello, again)
			}
		}
		if welcome, err := ParseWelcome(input); err == nil && (welcome.TickRate < 1 || welcome.SnapshotTicks < 1) {
			t.Errorf("accepted %+v", welcome)
		}
	})
}
