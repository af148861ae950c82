package origin

import (
	"strings"
	"testing"
)

func TestPatternsMatchWhatABrowserSends(t *testing.T) {
	for _, c := range []struct{ pattern, allowed, refused string }{
		{"*", "https://a.example null http://b.example:81", ""},
		{
			pattern: "https://a.example",
			allowed: "https://a.example",
			refused: "http://a.example https://a.example:81 https://b.a.example https://a.example.evil.example null",
		},
		{" HTTPS://A.Example:443/\r\n", "https://a.example", "https://a.example:80"},
		{"http://a.example:080", "http://a.example", "https://a.example"},
		{
			pattern: "https://*.itch.zone",
			allowed: "https://html.itch.zone https://a.b.itch.zone",
			refused: "https://itch.zone https://evilitch.zone https://a.itch.zone.evil.example http://a.itch.zone " +
				"https://a.itch.zone:81 https://evil.example/.itch.zone https://evil.example#.itch.zone",
		},
		{
			pattern: "http://localhost:*",
			allowed: "http://localhost http://localhost:5173",
			refused: "https://localhost:5173 http://localhost.evil.example",
		},
		{"https://*", "https://a.example https://[::1]", "http://a.example https://a.example:81 null"},
		{"http://[0:0::1]:8080", "http://[::1]:8080", "http://[::2]:8080"},
		{"http://127.0.0.1:8080", "http://127.0.0.1:8080", "http://127.0.0.1"},
		{"capacitor://localhost", "capacitor://localhost", "http://localhost"},
		{"app://.", "app://.", "app://a"},
		{"", "", "https://a.example null"},
		{" \r\n", "", "https://a.example null"},
		{"null", "null", "https://a.example"},
		{"file:///", "file://", "null"},
	} {
		policy, err := Parse([]string{c.pattern})
		if err != nil {
			t.Error(err)
		}
		for _, page := range append(strings.Fields(c.allowed), "", "https://game.example:7777") {
			if !policy.Allows(page, "game.example:7777") {
				t.Errorf("%q refuses %q", c.pattern, page)
			}
		}
		for page := range strings.FieldsSeq(c.refused) {
			if policy.Allows(page, "game.example:7777") {
				t.Errorf("%q allows %q", c.pattern, page)
			}
		}
	}
}

func TestAPatternThatCanNeverMatchIsAnError(t *testing.T) {
	for advice, patterns := range map[string][]string{
		"write scheme://host": {
			"example.com", "*.example.com", "localhost:8080", "https://", "*://a.example", "https://a.example/game",
			"https://a.example/*", "https://a.example?x", "https://me@a.example", "https://a.example,https://b.example",
		},
		"starts with https": {"wss://a.example"},
		"a * stands for":    {"https://*example.com", "https://a.*.example", "https://example.*", "https://**.example"},
		"not an IP address": {"http://127.1", "http://256.0.0.1", "http://[1.2.3.4]", "http://*.0.0.1"},
		"not a name":        {"https://bücher.example", "https://a b.example", "https://.example.com"},
		"its port":          {"https://a.example:0", "https://a.example:70000", "https://a.example:80*"},
	} {
		for _, pattern := range patterns {
			_, err := Parse([]string{"https://good.example", pattern})
			if err == nil || !strings.Contains(err.Error(), advice) {
				t.Errorf("%q: got %v", pattern, err)
			}
		}
	}
}

// FuzzParse checks that every pattern which Parse accepts matches at least one page.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"https://*.a.example:*", "http://[::1]:80/", "x://*"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		policy, _ := Parse([]string{text})
		for _, p := range policy.patterns {
			host := strings.Replace(p.host, "*", "a", 1)
			port := strings.Replace(p.port, "*", "81", 1)
			page := p.scheme + "://" + host + ":" + port
			if !policy.Allows(strings.TrimSuffix(page, ":"), "") {
				t.Errorf("%q refuses %q", text, page)
			}
		}
	})
}
