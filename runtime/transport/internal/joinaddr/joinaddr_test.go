package joinaddr

import (
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	fingerprint := strings.Repeat("aB", 32)
	for _, seed := range []string{"", "host", ":1", "[::1]:7777", "host:1#", "host:1#" + fingerprint, "host:1#abc"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		hostPort, pin, err := Parse(address)
		if err != nil {
			return
		}
		hasFingerprint := strings.Contains(address, "#")
		if hasFingerprint != (pin != nil) || !strings.Contains(address, hostPort) {
			t.Errorf("%q gave %q, %x", address, hostPort, pin)
		}
	})
}
