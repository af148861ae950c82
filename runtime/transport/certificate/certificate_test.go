package certificate

import (
	"crypto/tls"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netgen-go/netgen/internal/testcert"
	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
)

const day = testcert.Day

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, chainPath, keyPath string, log *conformance.Log) *Files {
	t.Helper()
	files, err := Load(chainPath, keyPath, log.Logger())
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func expectServed(t *testing.T, when string, files *Files, want *tls.Certificate) {
	t.Helper()
	got, err := files.GetCertificate(nil)
	if err != nil || !got.Leaf.Equal(want.Leaf) || len(got.Certificate) != len(want.Certificate) {
		t.Fatalf("%s: it serves another certificate, or part of the chain, or fails: %v", when, err)
	}
}

func TestARenewalIsServedOnlyOnceItIsWhole(t *testing.T) {
	authority := testcert.NewAuthority(t)
	old := authority.Issue(-day, day)
	renewed := authority.Issue(-day, 90*day)
	chainPath, keyPath := authority.Save(old, t.TempDir())
	var log conformance.Log
	files := load(t, chainPath, keyPath, &log)

	chain, key := authority.Encode(renewed)
	write(t, keyPath, key)
	expectServed(t, "with the new key alone", files, old)
	expectServed(t, "again", files, old)
	log.Expect(t, "the old certificate is kept", 1)
	for size := range len(chain) - 1 {
		// Skip a file that is cut exactly after its first certificate, because that is a valid chain by itself.
		if !strings.HasSuffix(strings.TrimSpace(chain[:size]), "-----END CERTIFICATE-----") {
			write(t, chainPath, chain[:size])
			expectServed(t, "with part of the chain", files, old)
		}
	}
	if err := os.Remove(chainPath); err != nil {
		t.Fatal(err)
	}
	expectServed(t, "with no chain", files, old)
	write(t, chainPath, chain)
	expectServed(t, "with both", files, renewed)
	expectServed(t, "again", files, renewed)
	log.Expect(t, "was renewed", 1)
}

func TestARenewalIsServedOnlyWhileItIsValid(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		authority := testcert.NewAuthority(t)
		dir := t.TempDir()
		old := authority.Issue(-day, day)
		early := authority.Issue(time.Hour, 90*day)
		chainPath, keyPath := authority.Save(old, dir)
		var log conformance.Log
		files := load(t, chainPath, keyPath, &log)
		authority.Save(authority.Issue(-2*day, -day), dir)
		expectServed(t, "with an expired renewal", files, old)
		time.Sleep(time.Minute)
		expectServed(t, "later", files, old)
		log.Expect(t, "expired on", 1)
		authority.Save(early, dir)
		expectServed(t, "with an early renewal", files, old)
		time.Sleep(time.Hour)
		expectServed(t, "once it is valid", files, early)
	})
}

func TestLoadSaysWhatIsWrong(t *testing.T) {
	authority := testcert.NewAuthority(t)
	chain, key := authority.Save(authority.Issue(-day, day), t.TempDir())
	expiredChain, expiredKey := authority.Save(authority.Issue(-2*day, -day), t.TempDir())
	for want, paths := range map[string][2]string{
		"renew it":               {expiredChain, expiredKey},
		"does not match":         {chain, expiredKey},
		"may have been switched": {key, chain},
		"needs both":             {chain, ""},
		"missing.pem":            {chain, "missing.pem"},
	} {
		if _, err := Load(paths[0], paths[1], nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if _, err := new(Files).GetCertificate(nil); err == nil {
		t.Error("the zero Files has a certificate")
	}
}

func TestOneFileSavedOnWindows(t *testing.T) {
	authority := testcert.NewAuthority(t)
	certificate := authority.Issue(-day, day)
	chain, key := authority.Encode(certificate)
	path := t.TempDir() + "/both.pem"
	write(t, path, "\uFEFF"+strings.ReplaceAll(chain+"A comment\n"+key, "\n", "\r\n"))
	expectServed(t, "at first", load(t, path, path, &conformance.Log{}), certificate)
}

func FuzzParse(f *testing.F) {
	authority := testcert.NewAuthority(f)
	chain, key := authority.Encode(authority.Issue(-day, day))
	f.Add(chain, key)
	f.Fuzz(func(t *testing.T, chain, key string) {
		certificate, err := parse(fileContents{chain, key})
		if err == nil && (certificate.Leaf == nil || certificate.PrivateKey == nil) {
			t.Error("it accepted a certificate that cannot be served")
		}
	})
}
