package main

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"strings"

	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/dedicated"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/session/ledger/bolt"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

// exportAuditCommand implements "netctl audit export".
type exportAuditCommand struct {
	Match string `arg:"" help:"The match's ID."`
	Store string `required:"" type:"existingfile" placeholder:"FILE" help:"The server's store."`
}

func (c exportAuditCommand) Run(env environment) (err error) {
	store, err := bolt.Open(c.Store)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	logs, err := ledger.MatchLogs[dedicated.MatchLog](store, session.CommunityDedicated())
	if err != nil {
		return err
	}

	log, found, err := logs.Get(context.Background(), c.Match)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", c.Store, err)
	case !found:
		return fmt.Errorf("the store has no match %q", c.Match)
	case log.Signed == "":
		return fmt.Errorf("match %q was not signed, since the server had no audit_key", c.Match)
	default:
		_, err := fmt.Fprintln(env.stdout, log.Signed)
		return err
	}
}

// verifyAuditCommand implements "netctl audit verify".
type verifyAuditCommand struct {
	verifier
	Ruleset string `placeholder:"HASH" help:"The hash of the rules that the match must have run."`
}

func (c verifyAuditCommand) Run(env environment) error {
	return verifyAndPrint(env, c.verifier, func(key ed25519.PublicKey, signed string) (trust.Audit, error) {
		audit, err := trust.Verify[trust.Audit](key, signed, env.now)
		if err == nil && c.Ruleset != "" && !strings.EqualFold(audit.RulesetHash, c.Ruleset) {
			err = fmt.Errorf("the audit is refused: %w: it ran the rules %s", trust.ErrScope, audit.RulesetHash)
		}
		return audit, err
	})
}
