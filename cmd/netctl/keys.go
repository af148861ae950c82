package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/netgen-go/netgen/runtime/session/sign"
)

// keyCommand implements "netctl key", which creates a key pair.
type keyCommand struct {
	Name string `arg:"" help:"The files' path, less their endings."`
}

func (c keyCommand) Run(env environment) error {
	key := sign.NewKey()
	private, public := key.PEM()
	if err := createFile(c.Name+".key", private, 0o600); err != nil {
		return err
	}
	if err := createFile(c.Name+".pub", public, 0o644); err != nil {
		return errors.Join(err, os.Remove(c.Name+".key"))
	}
	_, err := fmt.Fprintf(env.stdout, "made %v; keep %s.key secret, and hand out %s.pub\n", key, c.Name, c.Name)
	return err
}
