package embedded_test

import (
	"crypto/tls"
	"crypto/x509"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/netgen-go/netgen/runtime/zone/embedded"
	"github.com/netgen-go/netgen/runtime/zone/nats"
)

// secured returns the options of a server that knows one user, and the path of that user's credentials.
func secured(t *testing.T) (o *server.Options, creds string) {
	operator := must(nkeys.CreateOperator())(t)
	system := must(nkeys.CreateAccount())(t)
	account := must(nkeys.CreateAccount())(t)
	user := must(nkeys.CreateUser())(t)
	public := func(key nkeys.KeyPair) string { return must(key.PublicKey())(t) }
	resolver := &server.MemAccResolver{}
	claims := jwt.NewAccountClaims(public(account))
	claims.Limits.DiskStorage = -1
	check(t, resolver.Store(public(account), must(claims.Encode(operator))(t)))
	check(t, resolver.Store(public(system), must(jwt.NewAccountClaims(public(system)).Encode(operator))(t)))
	creds = filepath.Join(t.TempDir(), "game.creds")
	userJWT := must(jwt.NewUserClaims(public(user)).Encode(account))(t)
	content := must(jwt.FormatUserConfig(userJWT, must(user.Seed())(t)))(t)
	check(t, os.WriteFile(creds, content, 0o600))
	return &server.Options{
		JetStream:       true,
		StoreDir:        t.TempDir(),
		TrustedKeys:     []string{public(operator)},
		AccountResolver: resolver,
		SystemAccount:   public(system),
	}, creds
}

func TestCredentialsAndTLS(t *testing.T) {
	options, creds := secured(t)
	// This server is started only to borrow its certificate, which is valid for loopback.
	https := httptest.NewTLSServer(nil)
	https.Close()
	trusted := &tls.Config{RootCAs: x509.NewCertPool()}
	trusted.RootCAs.AddCert(https.Certificate())
	options.TLSConfig = &tls.Config{Certificates: https.TLS.Certificates}
	url := startWith(t, options).ClientURL()

	checkLogs(t, connect(t, nats.Options{URL: url, Credentials: creds, TLS: trusted}))
	cases := map[string]nats.Options{
		"Authorization":                   {URL: url, TLS: trusted},
		"certificate":                     {URL: url, Credentials: creds},
		"secure connection not available": {URL: start(t, embedded.Options{}).URL(), TLS: trusted},
	}
	for text, o := range cases {
		_, err := nats.Connect(t.Context(), o)
		expectError(t, err, text)
	}
}

func TestDamagedCredentialsAreNamedAndThoseSavedOnWindowsWork(t *testing.T) {
	options, path := secured(t)
	url := startWith(t, options).ClientURL()
	sound := string(must(os.ReadFile(path))(t))
	flip := func(at int) string { return sound[:at] + string(sound[at]^2) + sound[at+1:] }
	cases := map[string]string{
		"empty":               "",
		"cut in the JWT":      sound[:100],
		"cut before the seed": sound[:strings.Index(sound, "\nSU")],
		"a changed JWT":       flip(200),
		"a changed seed":      flip(strings.Index(sound, "\nSU") + 20),
		"not text":            "\xff\xfe\x00",
	}
	for name, text := range cases {
		check(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := nats.Connect(t.Context(), nats.Options{URL: url, Credentials: path, Logger: quiet()})
		t.Run(name, func(t *testing.T) { expectError(t, err, filepath.Base(path)) })
	}
	check(t, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(sound, "\n", "\r\n")), 0o600))
	connect(t, nats.Options{URL: url, Credentials: path})
}
