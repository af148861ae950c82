// Package sign makes the documents that package trust verifies. A game's client has no use for it.
package sign

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/netgen-go/netgen/runtime/session/trust"
)

// Key signs documents.
type Key struct{ private ed25519.PrivateKey }

// NewKey returns a random key.
func NewKey() Key {
	_, private, _ := ed25519.GenerateKey(nil) // the system's source does not fail
	return Key{private}
}

// ParseKey reads a private key in PEM.
func ParseKey(text string) (Key, error) {
	block, _ := pem.Decode([]byte(strings.TrimSpace(text)))
	if block == nil || block.Type != "PRIVATE KEY" {
		return Key{}, errors.New("this is not a private key; one starts with -----BEGIN PRIVATE KEY-----")
	}
	parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	if private, ok := parsed.(ed25519.PrivateKey); ok {
		return Key{private}, nil
	}
	return Key{}, errors.Join(errors.New("this is not an Ed25519 key"), err)
}

// Public returns the key that verifies what this one signs.
func (k Key) Public() ed25519.PublicKey { return k.private.Public().(ed25519.PublicKey) }

// String keeps the key out of logs.
func (k Key) String() string { return "key " + trust.KeyID(k.Public()) }

// PEM returns the key and its public half, as they are kept in files.
func (k Key) PEM() (private, public []byte) {
	// These fail only for a type of key that they do not know.
	private, _ = x509.MarshalPKCS8PrivateKey(k.private)
	public, _ = x509.MarshalPKIXPublicKey(k.Public())
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public})
}

// Sign returns a document as one word.
func (k Key) Sign(document trust.Document) (string, error) {
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, document)
	token.Header["typ"], token.Header["v"], token.Header["kid"] = "netgen-"+document.Kind(), trust.Version, trust.KeyID(k.Public())
	return token.SignedString(k.private)
}

// Header returns one with a random ID that lasts for a time from now, or for ever if that is zero.
func Header(subject string, now time.Time, lasts time.Duration) trust.Header {
	h := trust.Header{ID: rand.Text(), Subject: subject, Issued: trust.At(now)}
	if lasts != 0 {
		h.Expires = trust.At(now.Add(lasts))
	}
	return h
}
