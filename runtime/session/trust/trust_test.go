package trust_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

func noon() time.Time { return time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC) }

func signed(t testing.TB, key sign.Key, d trust.Document) string {
	t.Helper()
	text, err := key.Sign(d)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// edited replaces text in a signed document's header (part 0) or payload (part 1), and keeps the old signature.
func edited(document string, part int, old, with string) string {
	parts := strings.Split(document, ".")
	text, _ := base64.RawURLEncoding.DecodeString(parts[part])
	parts[part] = base64.RawURLEncoding.EncodeToString([]byte(strings.Replace(string(text), old, with, 1)))
	return strings.Join(parts, ".")
}

// refusals returns a test which checks that Verify gives the right error for each way of spoiling the document.
func refusals[D trust.Document](document D) func(*testing.T) {
	return func(t *testing.T) {
		key := sign.NewKey()
		good := signed(t, key, document)
		for name, test := range map[string]struct {
			text string
			// after is how long after noon the document is verified.
			after time.Duration
			want  error
		}{
			"good":          {good, 0, nil},
			"wrapped":       {good[:50] + "\r\n" + good[50:] + "\n", 59 * time.Minute, nil},
			"changed":       {edited(good, 1, "Ada", "Eve"), 0, trust.ErrChanged},
			"unsigned":      {edited(good[:strings.LastIndex(good, ".")+1], 0, "EdDSA", "none"), 0, trust.ErrChanged},
			"expired":       {good, time.Hour, trust.ErrExpired},
			"early":         {good, -time.Hour, trust.ErrEarly},
			"another key's": {signed(t, sign.NewKey(), document), 0, trust.ErrWrongKey},
			"another kind":  {signed(t, key, trust.Revocations{}), 0, trust.ErrWrongKind},
			"cut short":     {good[:len(good)/2], 0, trust.ErrMalformed},
			"empty":         {"", 0, trust.ErrMalformed},
		} {
			got, err := trust.Verify[D](key.Public(), test.text, noon().Add(test.after))
			subject, _ := got.GetSubject()
			if !errors.Is(err, test.want) || (subject == "Ada") != (test.want == nil) {
				t.Errorf("%s: got %+v, %v", name, got, err)
			}
		}
	}
}

func TestADocumentIsRefusedWithItsCause(t *testing.T) {
	header := sign.Header("Ada", noon(), time.Hour)
	t.Run("licence", refusals(trust.Licence{Header: header}))
	t.Run("ticket", refusals(trust.Ticket{Header: header, Server: "one"}))
	t.Run("audit", refusals(trust.Audit{Header: header}))
	t.Run("repair", refusals(trust.Repair{Header: header, Value: []byte("1")}))
}

func TestATicketLetsItsPlayerIntoItsServer(t *testing.T) {
	key := sign.NewKey()
	for want, ticket := range map[string]trust.Ticket{
		"Ada<nil>":       {Header: sign.Header("Ada", noon(), time.Minute), Server: "one"},
		"another server": {Header: sign.Header("Ada", noon(), time.Minute), Server: "two"},
		"never expires":  {Header: sign.Header("Ada", noon(), 0), Server: "one"},
		"has expired":    {Header: sign.Header("Ada", noon().Add(-time.Hour), time.Minute), Server: "one"},
	} {
		auth := trust.Tickets(key.Public(), "one")
		name, err := auth(session.Applicant{Name: "Eve", Credential: signed(t, key, ticket), Now: noon()})
		if !strings.Contains(name+fmt.Sprint(err), want) || err != nil && !errors.Is(err, protocol.Denied) {
			t.Errorf("got %q, %v; want %s", name, err, want)
		}
	}
}

func TestADamagedKeyNeverPassesForAnother(t *testing.T) {
	key := sign.NewKey()
	private, public := key.PEM()
	for file, parse := range map[string]func(string) (ed25519.PublicKey, error){
		string(public): trust.ParseKey,
		string(private): func(text string) (ed25519.PublicKey, error) {
			parsed, err := sign.ParseKey(text)
			if err != nil {
				return nil, err
			}
			return parsed.Public(), nil
		},
	} {
		bare, _, _ := strings.Cut(file, "Key ID")
		for _, good := range []string{file, bare, strings.ReplaceAll(file, "\n", "\r\n")} {
			if got, err := parse(good); err != nil || !got.Equal(key.Public()) {
				t.Errorf("%q: %v", good, err)
			}
		}
		for at := range len(file) {
			flipped := []byte(file)
			flipped[at] ^= 1
			if got, err := parse(string(flipped)); err == nil && !got.Equal(key.Public()) {
				t.Errorf("a flip at %d gave another key", at)
			}
		}
	}
}

func TestAMissingKeyOrDocumentIsNamed(t *testing.T) {
	panicOf := func(call func()) (cause any) {
		defer func() { cause = recover() }()
		call()
		return nil
	}
	_, noKey := trust.Verify[trust.Licence](nil, signed(t, sign.NewKey(), trust.Licence{}), noon())
	_, zeroKey := sign.Key{}.Sign(trust.Licence{})
	_, noDocument := sign.NewKey().Sign(nil)
	for want, got := range map[string]any{
		"has 0 bytes":         noKey,
		"the Key is zero":     zeroKey,
		"document is nil":     noDocument,
		"Tickets needs":       panicOf(func() { trust.Tickets(nil, "one") }),
		"get one from NewKey": panicOf(func() { sign.Key{}.PEM() }),
	} {
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func FuzzVerify(f *testing.F) {
	f.Add(signed(f, sign.NewKey(), trust.Licence{Header: sign.Header("Ada", noon(), 0)}))
	f.Add(edited(signed(f, sign.NewKey(), trust.Licence{}), 0, `"kid":"`, `"kid":[],"x":"`))
	stranger := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public().(ed25519.PublicKey)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = trust.ParseKey(text)
		_, _ = sign.ParseKey(text)
		if _, err := trust.Verify[trust.Licence](stranger, text, noon()); err == nil {
			t.Error("it was taken for the work of a key that has signed nothing")
		}
	})
}
