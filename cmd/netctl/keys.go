package main

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"

	"github.com/netgen-go/netgen/internal/textfile"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

type keyCommand struct {
	Name string `arg:"" help:"The files' path, less their endings."`
}

func (c keyCommand) Run(env environment) error {
	key := sign.NewKey()
	private, public := key.PEM()
	if err := create(c.Name+".key", private, 0o600); err != nil {
		return err
	}
	if err := create(c.Name+".pub", public, 0o644); err != nil {
		return errors.Join(err, os.Remove(c.Name+".key"))
	}
	_, err := fmt.Fprintf(env.out, "made %v; keep %s.key secret, and hand out %s.pub\n", key, c.Name, c.Name)
	return err
}

// create writes a new file whole, or leaves none. It never overwrites one.
func create(path string, content []byte, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func parseFile[T any](path string, parse func(string) (T, error)) (parsed T, err error) {
	text, err := textfile.Read(path)
	if err != nil {
		return parsed, err
	}
	if parsed, err = parse(text); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return parsed, err
}

// signer is the flag of a command that signs.
type signer struct {
	Key string `required:"" placeholder:"FILE" help:"The private key."`
}

func (s signer) key() (sign.Key, error) { return parseFile(s.Key, sign.ParseKey) }

func (s signer) print(env environment, document trust.Document) error {
	key, err := s.key()
	if err != nil {
		return err
	}
	return env.printSigned(key, document)
}

func (e environment) printSigned(key sign.Key, document trust.Document) error {
	signed, err := key.Sign(document)
	if err == nil {
		_, err = fmt.Fprintln(e.out, signed)
	}
	return err
}

// verifier is the arguments of a command that verifies.
type verifier struct {
	File string `arg:"" help:"The document."`
	Key  string `required:"" placeholder:"FILE" help:"The signer's public key."`
}

func show[D trust.Document](env environment, v verifier, verify func(key ed25519.PublicKey, signed string) (D, error)) error {
	key, err := parseFile(v.Key, trust.ParseKey)
	if err != nil {
		return err
	}
	document, err := parseFile(v.File, func(signed string) (D, error) { return verify(key, signed) })
	if err != nil {
		return err
	}
	return env.print(document)
}
