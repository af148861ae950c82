package session

import (
	"testing"

	"github.com/netgen-go/netgen/internal/limits"
)

func TestAStandbyIsOnlyEverAtItsOwnAddress(t *testing.T) {
	for claimed, want := range map[string]string{
		"victim.example:53#ab12": "192.0.2.1:53#ab12",
		"":                       "",
		"x:1/../":                "",
		"x:1#<b>":                "",
	} {
		if got := verifiedStandbyAddress(claimed, "192.0.2.1:999"); got != want {
			t.Errorf("%q: got %q, want %q", claimed, got, want)
		}
	}
}

func FuzzHelloAndMigrationState(f *testing.F) {
	encoded, _ := migrationState{World: []byte("world")}.encode()
	f.Add(encoded)
	f.Add([]byte(redirect{Peer: 2, Address: "a:1"}.refusal(notHost).Reason))
	f.Add([]byte(hello{Secret: "abcdefghijklmnopqrstuvwxyz", Standby: "a:1#00"}.String()))
	f.Fuzz(func(t *testing.T, input []byte) {
		if h, err := parseHello(string(input)); err == nil {
			address := verifiedStandbyAddress(h.Standby, "192.0.2.1:1")
			if len(address) > maxAddress || len(sanitizeName(h.Name)) > limits.MaxName {
				t.Errorf("%+v would not fit the roster", h)
			}
		}
		decodeStateVersion(input)
		if r := parseRedirect(refuse(notHost, "%s", input)); len(r.Address) > maxAddress {
			t.Errorf("%+v would be followed", r)
		}
		if state, err := decodeMigrationState(input); err == nil && state.World == nil {
			t.Error("a server would start from nothing, and not refuse it")
		}
	})
}
