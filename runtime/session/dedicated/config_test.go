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

// write creates a file in dir, and returns the file's path.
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
	dir := t.TempDir()
	inUTF16 := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(sample)) {
		inUTF16 += string([]byte{byte(unit), byte(unit >> 8)})
	}
	fromNotepad := "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")
	otherCase := strings.NewReplacer("port", "PORT", "[rules]", "[Rules]", "gravity", "Gravity").Replace(sample)
	want := Config{
		Name:      "Café",
		Bind:      "127.0.0.1",
		Port:      new(0),
		QueryPort: new(7778),
		Slots:     new(4),
		Password:  "sesame",
		Drain:     "60s",
		Rotation:  []string{"docks", "caves"},
		Store:     filepath.Join(dir, "data", "server.db"),
		Rules:     Ruleset{"gravity": "9.5", "lives": "3"},
	}
	for _, text := range []string{sample, fromNotepad, inUTF16, otherCase} {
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
		`password = "C:\hunter2"`: "line 1: the password has a bad escape",
		`Password = "hunter\u12"`: "the password has a bad escape",
		`password = "hunter\x"`:   "the password has a bad escape",

		"password = \"\"\"\nhunter\\q\"\"\"": "line 2: the password, which starts on an earlier line, has a bad escape",

		`password = "hunter2`:                                  "the password has no closing quote",
		"password = 'hunter2\nslots = 1":                       "line 1: the password has no closing quote",
		`password = "a"hunter"`:                                "more after its closing quote",
		`password = “hunter2”`:                                 "curly quotes",
		`password: "hunter2"`:                                  "must be = after password",
		"password = \"hunter\xe9\"":                            "not in UTF-8",
		`password = 1234`:                                      "the password must be in quotes",
		"password = 'a'\npassword = 'hunter2'":                 "line 2: the password is set twice",
		"[rules]\npassword = 'hunter2'":                        "move it above",
		`store = "C:\games\server.db"`:                         "use single quotes",
		`store = "C:\new\b.db"`:                                "use single quotes",
		`public_host = "host:7777"`:                            "with no port",
		`public_host = "https://host"`:                         "public_host is",
		`public_host = "[::1]"`:                                "public_host is",
		`public_host = "my host"`:                              "public_host is",
		`public_host = "0.0.0.0"`:                              "public_host is",
		`public_host = "192.0.2.256"`:                          "public_host is",
		`profile = "ranked"`:                                   `no profile "ranked"`,
		`log_level = "loud"`:                                   "debug, info, warn or error",
		"password = 'hunter2'\nticket_key = 'a'":               "both set",
		`tls_cert = "a"`:                                       "need each other",
		`origins = ["https://example.com/play"]`:               "origins: ",
		`websocket = "8080"`:                                   "it must be ws://",
		`websocket = "ws://:70000"`:                            "it must be ws://",
		`websocket = "ws://:7778"`:                             "both have TCP port",
		`websocket = "wss://:443"`:                             "needs tls_cert",
		`websocket_udp = "example.com:7777"`:                   "needs websocket",
		"websocket = 'ws://:1'\nwebsocket_udp = 'example.com'": "websocket_udp is ",
		`trusted_proxies = ["10.0.0.1"]`:                       "needs websocket",
		"websocket = 'ws://:1'\ntrusted_proxies = ['nginx']":   "trusted_proxies: ",
		"[rules]\nx = [1]":                                     `rule "x" must be`,
	} {
		_, err := Config{File: write(t, t.TempDir(), "server.toml", text)}.Load()
		got := fmt.Sprint(err)
		showsPassword := strings.Contains(got, "hunter")
		if !strings.Contains(got, want) || !strings.Contains(got, "server.toml") || showsPassword {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAPublicHostMayBeANameOrAnAddress(t *testing.T) {
	for _, host := range []string{"play.example.com", "Example.COM.", "my_pc", "1st-host", "192.0.2.1", "2001:db8::1"} {
		if _, err := (Config{PublicHost: host}).Load(); err != nil {
			t.Error(err)
		}
	}
}

func TestTheDefaultStoreIsBesideTheConfigUnlessAnOldOneIsHere(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(t.TempDir())
	expectStore := func(want string) {
		t.Helper()
		c, err := Config{File: write(t, dir, "server.toml", "")}.Load()
		if err != nil || c.Store != want {
			t.Errorf("got %s, %v; want %s", c.Store, err, want)
		}
	}
	expectStore(filepath.Join(dir, "server.db"))
	expectStore(write(t, ".", "server.db", ""))
	expectStore(write(t, dir, "server.db", ""))
}

func FuzzConfig(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := parseConfig(text); err == nil {
			c, err = c.Load()
			if err == nil && (*c.Slots < 1 || c.Store == "") {
				t.Errorf("%+v was taken", c)
			}
		}
	})
}
