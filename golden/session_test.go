package golden

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/session"
)

func TestStoredTokenWithModsOpensWholeAndNoDamagedOneDoes(t *testing.T) {
	want := session.Token{
		Address: "127.0.0.1:7777",
		Profile: "free-host",
		Stamp:   "v1.2.0",
		Manifest: session.Manifest{
			Product: "example.com/game",
			Build:   "source-01",
			Modded:  true,
			Mods:    "c0ffee",
			Extra:   "winter",
		},
		Packages: []protocol.Package{{Name: "game", Major: 1, Hashes: []uint64{1}}},
	}
	text := strings.TrimSpace(string(stored(t, "modded.token")))
	got, err := session.ParseToken(text)
	must(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for at := range len(text) {
		flipped := []byte(text)
		flipped[at] ^= 1
		for _, damaged := range []string{string(flipped), text[:at]} {
			if got, err := session.ParseToken(damaged); err == nil && !cmp.Equal(want, got) {
				t.Errorf("damage at %d gave %+v", at, got)
			}
		}
	}
}
