package trust

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/session/internal/keyfile"
)

// KeyID returns a short name for a public key. Every document records the ID of the key that signed it, so a verifier
// can tell a document signed with another key from a document that has been altered.
func KeyID(key ed25519.PublicKey) string {
	sum := sha256.Sum256(key)
	return fmt.Sprintf("%x", sum[:8])
}

// ParseKey reads an Ed25519 public key in PEM format.
func ParseKey(text string) (ed25519.PublicKey, error) {
	der, id, err := keyfile.Decode("PUBLIC", text)
	if err != nil {
		return nil, err
	}
	parsed, err := x509.ParsePKIXPublicKey(der)
	key, ok := parsed.(ed25519.PublicKey)
	if !ok {
		return nil, errors.Join(errors.New("this is not an Ed25519 key"), err)
	}
	if err := keyfile.CheckID(id, KeyID(key)); err != nil {
		return nil, err
	}
	return key, nil
}

func checkKey(key ed25519.PublicKey) error {
	if len(key) != ed25519.PublicKeySize {
		const format = "%w: the key to verify with has %d bytes, and an Ed25519 key has %d"
		return fmt.Errorf(format, ErrWrongKey, len(key), ed25519.PublicKeySize)
	}
	return nil
}
