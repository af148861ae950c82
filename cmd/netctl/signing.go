package main

import (
	"crypto/ed25519"
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/internal/textfile"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

// errShortLived is the error for a lifetime under one second. Signed documents record times in whole seconds, so
// such a lifetime would round down to zero.
var errShortLived = errors.New("--for must be at least a second")

// signer holds the --key flag of every command that signs a document.
type signer struct {
	Key string `required:"" placeholder:"FILE" help:"The private key."`
}

func (s signer) readKey() (sign.Key, error) { return textfile.Parse(s.Key, sign.ParseKey) }

func (s signer) signAndPrint(env environment, document trust.Document) error {
	key, err := s.readKey()
	if err != nil {
		return err
	}
	return env.printSigned(key, document)
}

func (e environment) printSigned(key sign.Key, document trust.Document) error {
	signed, err := key.Sign(document)
	if err == nil {
		_, err = fmt.Fprintln(e.stdout, signed)
	}
	return err
}

// verifier holds the file argument and the --key flag of every command that verifies a document.
type verifier struct {
	File string `arg:"" help:"The document."`
	Key  string `required:"" placeholder:"FILE" help:"The signer's public key."`
}

// verifyAndPrint reads the public key and the signed document that v names, checks the document with verify, and prints
// the document as JSON.
func verifyAndPrint[D trust.Document](
	env environment,
	v verifier,
	verify func(key ed25519.PublicKey, signed string) (D, error),
) error {
	key, err := textfile.Parse(v.Key, trust.ParseKey)
	if err != nil {
		return err
	}
	document, err := textfile.Parse(v.File, func(signed string) (D, error) { return verify(key, signed) })
	if err != nil {
		return err
	}
	return env.printJSON(document)
}
