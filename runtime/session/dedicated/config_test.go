package dedicated

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir, name, text string) string {
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	return filepath.Join(dir, name)
}

const sample = `# Friday's server
name = "Café"
port = 0
slots = 12
password = "sesame"
rotation = ["docks", "caves"]
store = "data/server.db"

[rules]
gravity = 9.5
`

func TestFlagsOverrideTheFileHoweverItWasSaved(t *testing.T) {
	dir, wide := t.TempDir(), "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(sample)) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	want := Config{
		Name: "Café", Bind: "127.0.0.1", Port: new(0), QueryPort: new(7778), Slots: new(4), Password: "sesame", Drain: "60s",
		Rotation: []string{"docks", "caves"}, Store: filepath.Join(dir, "data", "server.db"), Rules: Ruleset{"gravity": "9.5", "lives": "3"},
	}
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"), wide, strings.NewReplacer("port", "PORT", "[rules]", "[Rules]", "gravity", "Gravity").Replace(sample)} {
		got, err := Config{File: write(t, dir, "server.toml", text), Slots: new(4), Rules: Ruleset{"Lives": "3"}}.Load()
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestEachMistakeInAConfigIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"slots = 0\nport = 70000": "port is 70000; it must be from 0 to 65535\nslots is 0",
		`bind = "0.0.0.0:7777"`:   "with no port",
		`slots = "many"`:          `line 1 (last key "slots")`,
		"slots =\u00a04":          "no-break spaces",
		"query-port = 1":          `"query-port" is not a setting`,
		"slots = 1\nSlots = 2":    "set twice",
		`drain = "60"`:            `such as "90s"`,
		`rotation = ["a", ""]`:    "scene with no name",
		"\npassword = hunter2":    "line 2: the password must be in quotes",
		"[rules]\nx = [1]":        `rule "x" must be`,
	} {
		_, err := Config{File: write(t, t.TempDir(), "server.toml", text)}.Load()
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "hunter") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := parseConfig(text); err == nil {
			if c, err = c.Load(); err == nil && (*c.Slots < 1 || c.Store == "") {
				t.Errorf("%+v was taken", c)
			}
		}
	})
}
