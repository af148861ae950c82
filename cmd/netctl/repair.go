package main

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"time"

	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

// repairTarget holds the flags that say which record of which server a repair is for.
type repairTarget struct {
	Server string `required:"" help:"The server's name."`
	Record string `required:"" help:"The record's ID."`
}

// signRepairCommand implements "netctl repair sign".
type signRepairCommand struct {
	Value  string        `arg:"" help:"The record's new value, as JSON."`
	Reason string        `help:"Why, for whoever applies it."`
	For    time.Duration `default:"168h" help:"How long it lasts."`
	repairTarget
	signer
}

func (c signRepairCommand) Run(env environment) error {
	switch {
	case c.For < time.Second:
		return errShortLived
	case !json.Valid([]byte(c.Value)):
		return errors.New("the value is not JSON; a text needs its quotes")
	}
	return c.signAndPrint(env, trust.Repair{
		Header: sign.Header(c.Server, env.now, c.For),
		Record: c.Record,
		Value:  json.RawMessage(c.Value),
		Reason: c.Reason,
	})
}

// verifyRepairCommand implements "netctl repair verify".
type verifyRepairCommand struct {
	verifier
	repairTarget
}

func (c verifyRepairCommand) Run(env environment) error {
	return verifyAndPrint(env, c.verifier, func(key ed25519.PublicKey, signed string) (trust.Repair, error) {
		return trust.VerifyRepair(key, signed, c.Server, c.Record, env.now)
	})
}
