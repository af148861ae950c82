package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// shell runs netctl commands in a temporary folder, with a clock that the test controls.
type shell struct {
	t   *testing.T
	now time.Time
}

func newShell(t *testing.T) *shell {
	t.Chdir(t.TempDir())
	return &shell{t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
}

// goldenShell returns a shell whose folder has a copy of the golden files, which are in the formats that users keep.
func goldenShell(t *testing.T) *shell {
	golden, err := filepath.Abs("../../golden/session")
	if err != nil {
		t.Fatal(err)
	}
	s := newShell(t)
	if err := os.CopyFS(".", os.DirFS(golden)); err != nil {
		t.Fatal(err)
	}
	return s
}

// run runs a command line, checks its output and error against the regular expression want, and returns the output. The
// command must fail if want starts with "error", and must otherwise succeed. If the line ends with " >FILE", the output
// is also saved in FILE.
func (s *shell) run(line, want string) string {
	s.t.Helper()
	line, file, _ := strings.Cut(line, " >")
	var out strings.Builder
	command, err := newParser().Parse(strings.Fields(line))
	if err == nil {
		err = command.Run(environment{stdout: &out, stderr: &out, now: s.now})
	}
	got := fmt.Sprintf("%serror: %v", &out, err)
	mustFail := strings.HasPrefix(want, "error")
	if !regexp.MustCompile("(?s)"+want).MatchString(got) || (err != nil) != mustFail {
		s.t.Fatalf("%s\ngot %s\nwant %s", line, got, want)
	}
	if file != "" {
		s.write(file, out.String())
	}
	return out.String()
}

func (s *shell) write(name, text string) {
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func TestALicencesLife(t *testing.T) {
	s := newShell(t)
	s.run("key maker", "keep maker.key secret")
	s.run("key other", "")
	s.run("key maker", "error: .*file exists")
	s.run("licence issue Acme --key maker.pub", "error: .*not a private key")
	s.run("licence issue Acme --key maker.key --profiles ranked", "error: .*no profile")
	s.run("licence issue Acme --key maker.key --slots 16 --days 30 >first", "")
	s.run("licence verify first --key maker.pub", `"sub": "Acme".*"competitive-dedicated".*"slots": 16`)
	s.run("licence verify first --key other.pub", "error: first: .*another key")

	s.run("licence replace first --key maker.key --list revoked --slots 32 >second", "")
	s.run("licence verify first --key maker.pub --list revoked", "error: .*revoked")
	s.run("licence verify second --key maker.pub --list revoked", `"slots": 32,\s+"replaces"`)

	s.now = s.now.AddDate(0, 0, 30)
	s.run("licence verify second --key maker.pub", "error: .*expired, at 2030-01-31")
	s.run("licence replace second --key maker.key --list revoked", "error: .*give --days")
	s.run("licence replace second --key maker.key --list revoked --days 0 >third", "")
	s.run("licence revoke third --key other.key --list revoked", "error: .*another key")
	s.run("licence revoke third --key maker.key --list revoked", "")
	s.run("licence verify third --key maker.pub --list revoked", "error: .*revoked")
	s.now = s.now.AddDate(0, 0, -20)
	s.run("licence verify first --key maker.pub --list third", "error: .*another kind")
}

func TestARepairIsForOneRecordOfOneServer(t *testing.T) {
	s := newShell(t)
	s.run("key support", "")
	s.run("repair sign oops --key support.key --server eu1 --record r7", "error: .*not JSON")
	s.run(`repair sign {"coins":5} --key support.key --server eu1 --record r7 >fix`, "")
	s.run("repair verify fix --key support.pub --server eu1 --record r7", `"coins": 5`)
	s.run("repair verify fix --key support.pub --server eu2 --record r7", "error: .*for something else")
	s.run("repair verify fix --key support.pub --server eu1 --record r8", "error: .*for something else")
	s.run("ticket Ada --key support.key --server eu1 >ticket", "")
	s.run("repair verify ticket --key support.pub --server eu1 --record r7", "error: .*another kind")
}

func TestABundleHoldsNoSecret(t *testing.T) {
	s := newShell(t)
	s.run("key audit", "")
	key, _ := os.ReadFile("audit.key")
	ticket := strings.TrimSpace(s.run("ticket Ada --key audit.key --server eu1", ""))
	s.write("server.toml", "password = 'open \"sesame'\nmotd = 'say open \"sesame'\nslots = 0\naudit_key = 'audit.key'")
	const log = "started\x1b[2J\npw %q\nflags --password flagged\n{\"Secret\":\"rejoinme\"}\n%s\n%sended"
	s.write("server.log", fmt.Sprintf(log, `open "sesame`, ticket, key))
	s.run("bundle write out.zip --config server.toml --log server.log", "")
	report := s.run("bundle read out.zip", `"has_password": true.*slots is 0.*started\[2J.*ended`)
	ticketSignature := ticket[len(ticket)-20:]
	keyLine := strings.Fields(string(key))[3]
	for _, secret := range []string{"sesame", "flagged", "rejoinme", ticketSignature, keyLine} {
		if strings.Contains(report, secret) {
			t.Errorf("it has %q:\n%s", secret, report)
		}
	}
	s.run("bundle write out.zip --config server.toml", "error: .*file exists")
	s.run("bundle read server.log", "error: .*not a support bundle")
	s.run("config server.toml", "error: slots is 0")
}

func TestAConfigsFilesAreChecked(t *testing.T) {
	s := newShell(t)
	const licensed = "licence = 'acme'\nrevocations = 'revoked'\naudit_key = 'audit.key'\n"
	s.write("server.toml",
		licensed+"ticket_key = 'door.pub'\ntls_cert = 'chain'\ntls_key = 'chain'\nstore = 'data/server.db'")
	s.run("config server.toml", "error: licence: .*acme.*revocations: .*revoked.*new-list.*audit_key: "+
		".*ticket_key: .*door.pub.*tls_cert: .*chain.*store: .*data")

	s.write("server.toml", licensed+"ticket_key = 'maker.pub'")
	s.run("key maker", "")
	s.run("key audit", "")
	s.run("licence issue Acme --key maker.key >acme", "")
	s.run("licence new-list revoked --key maker.key", "")
	s.run("licence verify acme --key maker.pub --list revoked", `"sub": "Acme"`)
	s.run("config server.toml", `"store": "server.db"`)
	s.run("config server.toml --issuer maker.pub", "")
	s.write("unlicensed.toml", "revocations = 'gone'")
	s.run("config unlicensed.toml --issuer maker.pub", "error: revocations: .*gone")
	s.run("config server.toml --issuer audit.pub", "error: acme: .*another key")
	s.run("licence revoke acme --key maker.key --list revoked", "")
	s.run("licence new-list revoked --key maker.key", "error: .*file exists")
	s.run("config server.toml --issuer maker.pub", "error: .*has been revoked")
	if _, err := os.Stat("server.db"); err == nil {
		t.Error("a check made the store")
	}
	s.write("server.db", "junk")
	s.run("config server.toml", "error: store: .*server.db")
}

func TestADamagedFileIsNamedOrReadsTheSame(t *testing.T) {
	s := goldenShell(t)
	s.run("audit export final --store server.db >final.audit", "")
	s.run("key new", "")
	s.write("keyed.toml", "audit_key = 'new.key'")
	for file, line := range map[string]string{
		"kept.licence": "licence verify kept.licence --key maker.pub --list revoked.list",
		"revoked.list": "licence verify kept.licence --key maker.pub --list revoked.list",
		"coins.repair": "repair verify coins.repair --key maker.pub --server eu1 --record r7",
		"final.audit":  "audit verify final.audit --key maker.pub",
		"support.zip":  "bundle read support.zip",
		"with-id.pub":  "licence verify kept.licence --key with-id.pub",
		"new.key":      "config keyed.toml",
	} {
		whole, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		want := s.run(line, "")
		refused := 0
		// The command is parsed only once, because creating a parser takes far longer than running the command.
		command, err := newParser().Parse(strings.Fields(line))
		if err != nil {
			t.Fatal(err)
		}
		for at := range whole {
			flipped := bytes.Clone(whole)
			flipped[at] ^= 1 << (at % 5)
			for _, damaged := range [][]byte{flipped, whole[:at]} {
				s.write(file, string(damaged))
				var out strings.Builder
				err := command.Run(environment{stdout: &out, stderr: &out, now: s.now})
				readsDifferently := err == nil && out.String() != want
				omitsFileName := err != nil && !strings.Contains(err.Error(), file)
				if readsDifferently || omitsFileName {
					t.Fatalf("%s, damaged at %d: %v\n%s", file, at, err, &out)
				}
				if err != nil {
					refused++
				}
			}
		}
		s.write(file, string(whole))
		if refused < len(whole) {
			t.Errorf("%s: only %d of %d were refused", file, refused, 2*len(whole))
		}
	}
}

// These files are of format 1, and must open in every later release.
func TestWhatWasStoredStillOpens(t *testing.T) {
	s := goldenShell(t)
	s.run("licence verify kept.licence --key maker.pub --list revoked.list",
		`"sub": "Acme".*"competitive-dedicated".*"slots": 16`)
	s.run("licence verify revoked.licence --key maker.pub --list revoked.list", "error: .*revoked")
	s.run("repair verify coins.repair --key maker.pub --server eu1 --record r7", `"coins": 5`)
	s.run("audit export final --store server.db >audit", "")
	s.run("audit export other --store server.db", "error: .*no match")
	s.run("audit verify audit --key maker.pub", `"jti": "final".*"completed": true,\s+"result": "3-2"`)
	s.run("audit verify audit --key maker.pub --ruleset 00", "error: .*it ran the rules")
	s.run("bundle read support.zip", `"name": "eu1".*a line`)
}

func FuzzBundle(f *testing.F) {
	golden, err := os.ReadFile("../../golden/session/support.zip")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(golden)
	f.Fuzz(func(t *testing.T, file []byte) {
		b, err := readBundle(bytes.NewReader(file), int64(len(file)))
		if err == nil && strings.Contains(b.report(), "\x1b") {
			t.Error("the report could drive a terminal")
		}
	})
}

func TestARecordingIsReadWithNoneOfItsGamesCode(t *testing.T) {
	data, err := os.ReadFile("../../golden/hello.recording")
	if err != nil {
		t.Fatal(err)
	}
	s := newShell(t)
	s.write("whole", string(data))
	s.write("cut", string(data[:len(data)-1]))
	s.write("notes", "hello")
	s.run("recording print whole", `"event":"change","entity":2,"name":"hero",`+
		`"value":{"Score":10,"Vitals":{"Health":75,"Alive":true}}}\n.*}\nerror: <nil>`)
	s.run("recording bandwidth whole", `channel backpack\n.*field Hero.Vitals.Health\n`)
	s.run("recording print cut", `"Score":40.*cut is cut short`)
	s.run("recording print notes", "error: .*notes: it is not a recording")
}
