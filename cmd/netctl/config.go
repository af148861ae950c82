package main

import (
	"crypto/ed25519"

	"github.com/netgen-go/netgen/internal/textfile"
	"github.com/netgen-go/netgen/runtime/session/dedicated"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

// publicSettings is a server's config in the form that is safe to show. Its JSON leaves out the password, and says only
// whether a password is set.
type publicSettings struct {
	dedicated.Config
	HasPassword bool `json:"has_password"`
}

func newPublicSettings(config dedicated.Config) publicSettings {
	return publicSettings{Config: config, HasPassword: config.Password != ""}
}

// configCommand implements "netctl config".
type configCommand struct {
	File   string `arg:"" help:"The server's TOML file."`
	Issuer string `placeholder:"FILE" help:"The public key of the game's maker. Without it the licence's signature and terms are not checked."`
}

func (c configCommand) Run(env environment) error {
	config, err := dedicated.Config{File: c.File}.Load()
	if err != nil {
		return err
	}
	var issuer ed25519.PublicKey
	if c.Issuer != "" {
		issuer, err = textfile.Parse(c.Issuer, trust.ParseKey)
		if err != nil {
			return err
		}
	}
	if err := config.CheckFiles(issuer, env.now); err != nil {
		return err
	}
	return env.printJSON(newPublicSettings(config))
}
