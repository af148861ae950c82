package main

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/dedicated"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/session/ledger/bolt"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

var errShortLived = errors.New("--for must be at least a second")

type ticketCommand struct {
	Player string        `arg:"" help:"The name that they play under."`
	Server string        `required:"" help:"The server's name."`
	For    time.Duration `default:"5m" help:"How long it lasts."`
	signer
}

func (c ticketCommand) Run(env environment) error {
	if c.For < time.Second {
		return errShortLived
	}
	return c.print(env, trust.Ticket{Header: sign.Header(c.Player, env.now, c.For), Server: c.Server})
}

type exportCommand struct {
	Match string `arg:"" help:"The match's ID."`
	Store string `required:"" type:"existingfile" placeholder:"FILE" help:"The server's store."`
}

func (c exportCommand) Run(env environment) (err error) {
	store, err := bolt.Open(c.Store)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	logs, err := ledger.MatchLogs[dedicated.MatchLog](store, session.CommunityDedicated())
	if err != nil {
		return err
	}
	switch log, found, err := logs.Get(context.Background(), c.Match); {
	case err != nil:
		return err
	case !found:
		return fmt.Errorf("the store has no match %q", c.Match)
	case log.Signed == "":
		return fmt.Errorf("match %q was not signed, since the server had no audit_key", c.Match)
	default:
		_, err := fmt.Fprintln(env.out, log.Signed)
		return err
	}
}

type verifyAuditCommand struct {
	verifier
	Ruleset string `placeholder:"HASH" help:"The hash of the rules that the match must have run."`
}

func (c verifyAuditCommand) Run(env environment) error {
	return show(env, c.verifier, func(key ed25519.PublicKey, signed string) (trust.Audit, error) {
		audit, err := trust.Verify[trust.Audit](key, signed, env.now)
		if err == nil && c.Ruleset != "" && !strings.EqualFold(audit.RulesetHash, c.Ruleset) {
			err = fmt.Errorf("the audit is refused: %w: it ran the rules %s", trust.ErrScope, audit.RulesetHash)
		}
		return audit, err
	})
}

// scope is what a repair is for.
type scope struct {
	Server string `required:"" help:"The server's name."`
	Record string `required:"" help:"The record's ID."`
}

type signRepairCommand struct {
	Value  string        `arg:"" help:"The record's new value, as JSON."`
	Reason string        `help:"Why, for whoever applies it."`
	For    time.Duration `default:"168h" help:"How long it lasts."`
	scope
	signer
}

func (c signRepairCommand) Run(env environment) error {
	switch {
	case c.For < time.Second:
		return errShortLived
	case !json.Valid([]byte(c.Value)):
		return errors.New("the value is not JSON; a text needs its quotes")
	}
	return c.print(env, trust.Repair{Header: sign.Header(c.Server, env.now, c.For), Record: c.Record, Value: json.RawMessage(c.Value), Reason: c.Reason})
}

type verifyRepairCommand struct {
	verifier
	scope
}

func (c verifyRepairCommand) Run(env environment) error {
	return show(env, c.verifier, func(key ed25519.PublicKey, signed string) (trust.Repair, error) {
		return trust.VerifyRepair(key, signed, c.Server, c.Record, env.now)
	})
}
