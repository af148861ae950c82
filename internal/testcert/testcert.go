// Package testcert issues TLS certificates for 127.0.0.1, for tests.
package testcert

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Day is 24 hours, for giving a certificate's validity period.
const Day = 24 * time.Hour

// Authority signs certificates.
type Authority struct {
	// Pool holds only this authority's root certificate, for a client's RootCAs.
	Pool *x509.CertPool
	t    testing.TB
	root *tls.Certificate
}

// NewAuthority returns an authority that is valid for a year before and after now.
func NewAuthority(t testing.TB) *Authority {
	a := &Authority{Pool: x509.NewCertPool(), t: t}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "test authority"},
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
	}
	a.root = a.sign(template, -365*Day, 365*Day)
	a.Pool.AddCert(a.root.Leaf)
	return a
}

// Issue returns a chain of a leaf certificate for 127.0.0.1 and the authority's root. The leaf is valid from now+from
// until now+until.
func (a *Authority) Issue(from, until time.Duration) *tls.Certificate {
	certificate := a.sign(&x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}, from, until)
	certificate.Certificate = append(certificate.Certificate, a.root.Leaf.Raw)
	return certificate
}

// sign creates a key and a certificate for that key. The authority's root signs the certificate. While the authority
// has no root yet, the certificate is self-signed.
func (a *Authority) sign(template *x509.Certificate, from, until time.Duration) *tls.Certificate {
	template.NotBefore = time.Now().Add(from)
	template.NotAfter = time.Now().Add(until)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	a.must(err)
	signer := a.root
	if signer == nil {
		signer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, &key.PublicKey, signer.PrivateKey)
	a.must(err)
	leaf, err := x509.ParseCertificate(der)
	a.must(err)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
}

// Encode returns a certificate's chain and key as PEM.
func (a *Authority) Encode(certificate *tls.Certificate) (chain, key string) {
	for _, der := range certificate.Certificate {
		chain += string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	}
	der, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	a.must(err)
	return chain, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

// Save writes a certificate's chain and key to two files in dir. The file names are fixed, so a second call with the
// same dir acts as a renewal.
func (a *Authority) Save(certificate *tls.Certificate, dir string) (chainPath, keyPath string) {
	chain, key := a.Encode(certificate)
	chainPath = filepath.Join(dir, "chain.pem")
	keyPath = filepath.Join(dir, "key.pem")
	a.must(os.WriteFile(chainPath, []byte(chain), 0o600))
	a.must(os.WriteFile(keyPath, []byte(key), 0o600))
	return chainPath, keyPath
}

func (a *Authority) must(err error) {
	if err != nil {
		a.t.Fatal(err)
	}
}
