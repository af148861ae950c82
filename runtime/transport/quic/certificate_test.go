package quic

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netgen-go/netgen/internal/testcert"
	"github.com/netgen-go/netgen/runtime/transport/certificate"
	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
)

const day = testcert.Day

func expectError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("want %q, got %v", phrase, err)
	}
}

func TestACertificateFromAnAuthority(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		authority := testcert.NewAuthority(t)
		var log conformance.Log
		expiring := authority.Issue(-89*day, day)
		l, d := simulated(t, time.Millisecond, 0, Options{Certificate: expiring, Logger: log.Logger()})
		if l.JoinAddress() != "127.0.0.1:2" {
			t.Errorf("the join address is %s", l.JoinAddress())
		}
		d.RootCAs = x509.NewCertPool()
		expectError(t, dialError(t, d), "an authority that this machine trusts")
		d.RootCAs = authority.Pool
		conformance.Connect(t, l, d)
		log.Expect(t, "expires soon", 1)
	})
}

func TestACertificateIsRenewedWhileServing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		authority := testcert.NewAuthority(t)
		dir := t.TempDir()
		var log conformance.Log
		chainPath, keyPath := authority.Save(authority.Issue(-day, time.Hour), dir)
		files, err := certificate.Load(chainPath, keyPath, log.Logger())
		must(t, err)
		l, d := simulated(t, time.Millisecond, 0, Options{GetCertificate: files.GetCertificate, Logger: log.Logger()})
		d.RootCAs = authority.Pool
		client, _ := conformance.Connect(t, l, d)
		must(t, client.Close())
		log.Expect(t, "expires soon", 1)

		time.Sleep(2 * time.Hour)
		expectError(t, dialError(t, d), "to renew the certificate")
		log.Expect(t, "has expired", 1)

		authority.Save(authority.Issue(-day, 90*day), dir)
		conformance.Connect(t, l, d)
	})
}

func TestAFailureInGetCertificateCostsOneHandshake(t *testing.T) {
	for logged, fail := range map[string]func() (*tls.Certificate, error){
		"certificate_test.go": func() (*tls.Certificate, error) { panic("oops") }, // The logged stack names this file.
		"the vault is shut":   func() (*tls.Certificate, error) { return nil, errors.New("the vault is shut") },
		"is empty":            func() (*tls.Certificate, error) { return nil, nil },
	} {
		synctest.Test(t, func(t *testing.T) {
			authority := testcert.NewAuthority(t)
			good := authority.Issue(-day, day)
			mended := time.Now().Add(time.Minute)
			var log conformance.Log
			getCertificate := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
				if time.Now().Before(mended) {
					return fail()
				}
				return good, nil
			}
			l, d := simulated(t, time.Millisecond, 0, Options{Logger: log.Logger(), GetCertificate: getCertificate})
			d.RootCAs = authority.Pool
			expectError(t, dialError(t, d), "internal error")
			expectError(t, dialError(t, d), "internal error")
			log.Expect(t, "level=ERROR", 1)
			if !strings.Contains(log.String(), logged) {
				t.Errorf("the log lacks %q:\n%s", logged, &log)
			}
			time.Sleep(time.Minute)
			conformance.Connect(t, l, d)
		})
	}
}

func TestListenRefusesOptionsThatCannotWork(t *testing.T) {
	authority := testcert.NewAuthority(t)
	get := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return nil, nil }
	for want, options := range map[string]Options{
		"renew it":        {Certificate: authority.Issue(-2*day, -day)},
		"not valid until": {Certificate: authority.Issue(day, 2*day)},
		"is empty":        {Certificate: &tls.Certificate{}},
		"not both":        {Certificate: authority.Issue(-day, day), GetCertificate: get},
		"can never match": {Origins: []string{"example.com"}},
		"with no port":    {PublicHost: "example.com:7777"},
	} {
		_, err := Listen("", options)
		expectError(t, err, want)
	}
}

func TestListenIgnoresAnEmptyOrigin(t *testing.T) {
	l, err := Listen("", Options{Origins: []string{"", "https://a.example"}})
	must(t, err)
	must(t, l.Close())
}

func TestTheSelfSignedCertificateSuitsABrowser(t *testing.T) {
	own, err := selfSigned()
	must(t, err)
	leaf := own.Leaf
	validity := leaf.NotAfter.Sub(leaf.NotBefore)
	if validity > 14*day || time.Since(leaf.NotBefore) < 2*day || time.Until(leaf.NotAfter) < 9*day {
		t.Errorf("it is valid from %v to %v", leaf.NotBefore, leaf.NotAfter)
	}
}

func TestTheSelfSignedCertificateWarnsWhereItsDatesMatter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var browsers, native conformance.Log
		simulated(t, time.Millisecond, 0, Options{Logger: browsers.Logger(), Origins: []string{"*"}})
		l, d := simulated(t, time.Millisecond, 0, Options{Logger: native.Logger()})
		time.Sleep(7 * day)
		browsers.Expect(t, "certificate", 0)
		time.Sleep(day + time.Minute)
		browsers.Expect(t, "expires soon", 1)
		time.Sleep(2*day + time.Hour)
		browsers.Expect(t, "has expired", 1)
		native.Expect(t, "certificate", 0)
		conformance.Connect(t, l, d)
	})
}
