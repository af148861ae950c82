// Package sign creates the signed documents that package trust verifies. A game's client does not need it.
package sign

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/netgen-go/netgen/runtime/session/internal/keyfile"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

// Key is an Ed25519 private key that signs documents.
type Key struct{ private ed25519.PrivateKey }

// NewKey returns a random key.
func NewKey() Key {
	_, private, _ := ed25519.GenerateKey(nil) // The system's random source never returns an error.
	return Key{private}
}

// ParseKey reads a private key in PEM format, as written by [Key.PEM].
func ParseKey(text string) (Key, error) {
	der, id, err := keyfile.Decode("PRIVATE", text)
	if err != nil {
		return Key{}, err
	}
	parsed, err := x509.ParsePKCS8PrivateKey(der)
	private, ok := parsed.(ed25519.PrivateKey)
	if !ok {
		return Key{}, errors.Join(errors.New("this is not an Ed25519 key"), err)
	}
	key := Key{private}
	if err := keyfile.CheckID(id, trust.KeyID(key.Public())); err != nil {
		return Key{}, err
	}
	return key, nil
}

var errZeroKey = errors.New("sign: the Key is zero; get one from NewKey or ParseKey")

// Public returns the public key that verifies this key's signatures. It panics if k is the zero Key.
func (k Key) Public() ed25519.PublicKey {
	if k.private == nil {
		panic(errZeroKey)
	}
	return k.private.Public().(ed25519.PublicKey)
}

// String returns only the key's ID, so that printing or logging a Key does not reveal the private key.
func (k Key) String() string { return "key " + trust.KeyID(k.Public()) }

// PEM returns the contents of the private key file and of the public key file. Each file holds a PEM block, followed by
// a line with the key's ID.
func (k Key) PEM() (private, public []byte) {
	id := trust.KeyID(k.Public())
	// The marshal functions fail only for an unsupported type of key, and they support Ed25519.
	private, _ = x509.MarshalPKCS8PrivateKey(k.private)
	public, _ = x509.MarshalPKIXPublicKey(k.Public())
	return keyfile.Encode("PRIVATE", private, id), keyfile.Encode("PUBLIC", public, id)
}

// Sign returns the document as a signed JSON Web Token, which is a single word that can be copied and pasted.
func (k Key) Sign(document trust.Document) (string, error) {
	switch {
	case k.private == nil:
		return "", errZeroKey
	case document == nil:
		return "", errors.New("sign: the document is nil")
	}
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, document)
	token.Header["typ"] = "netgen-" + document.Kind()
	token.Header["v"] = trust.Version
	token.Header["kid"] = trust.KeyID(k.Public())
	return token.SignedString(k.private)
}

// Header returns a document header with a random ID. The now argument is the time of issue, and the lasts argument is
// how long the document stays valid. If lasts is zero, the document never expires.
func Header(subject string, now time.Time, lasts time.Duration) trust.Header {
	h := trust.Header{ID: rand.Text(), Subject: subject, Issued: trust.At(now)}
	if lasts != 0 {
		h.Expires = trust.At(now.Add(lasts))
	}
	return h
}
