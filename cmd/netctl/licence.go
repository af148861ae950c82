package main

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/netgen-go/netgen/internal/textfile"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

const (
	day     = 24 * time.Hour
	maxDays = 36500
)

// terms is what a licence grants.
type terms struct {
	Profiles []string `placeholder:"ID" help:"The profiles that it allows. The default is competitive-dedicated."`
	Slots    *int     `placeholder:"N" help:"The most players. 0, the default, is any number."`
	Days     *int     `placeholder:"N" help:"How long it lasts. 0, the default, is for ever."`
}

// apply changes a licence by the terms that were given.
func (t terms) apply(licence *trust.Licence) error {
	if t.Profiles != nil {
		licence.Profiles = nil
	}
	for _, id := range t.Profiles {
		profile, err := session.Resolve(session.DedicatedServer, true, id)
		if err != nil {
			return err
		}
		licence.Profiles = append(licence.Profiles, profile.ID)
	}
	if t.Slots != nil {
		if licence.Slots = *t.Slots; *t.Slots < 0 || *t.Slots > session.MaxSlots {
			return fmt.Errorf("--slots must be from 0 to %d", session.MaxSlots)
		}
	}
	if t.Days != nil {
		if *t.Days < 0 || *t.Days > maxDays {
			return fmt.Errorf("--days must be from 0 to %d", maxDays)
		}
		licence.Expires = sign.Header("", licence.Issued.Time(), time.Duration(*t.Days)*day).Expires
	}
	return nil
}

type issueCommand struct {
	Subject string `arg:"" help:"Who it is for."`
	signer
	terms
}

func (c issueCommand) Run(env environment) error {
	licence := trust.Licence{Header: sign.Header(c.Subject, env.now, 0), Profiles: []string{session.CompetitiveDedicated().ID}}
	if err := c.apply(&licence); err != nil {
		return err
	}
	return c.print(env, licence)
}

type revokeCommand struct {
	File string `arg:"" help:"The licence."`
	List string `required:"" placeholder:"FILE" help:"The revocation list, which is made if there is none."`
	signer
}

// read returns the licence, though it may have expired.
func (c revokeCommand) read() (key sign.Key, licence trust.Licence, err error) {
	if key, err = c.key(); err != nil {
		return key, licence, err
	}
	licence, err = parseFile(c.File, func(signed string) (trust.Licence, error) {
		return trust.Authentic[trust.Licence](key.Public(), signed)
	})
	return key, licence, err
}

func (c revokeCommand) Run(env environment) error {
	key, licence, err := c.read()
	if err != nil {
		return err
	}
	return c.revoke(env, key, licence.ID)
}

func (c revokeCommand) revoke(env environment, key sign.Key, id string) error {
	list, err := parseFile(c.List, func(signed string) (trust.Revocations, error) {
		return trust.Authentic[trust.Revocations](key.Public(), signed)
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) || slices.Contains(list.Licences, id) {
		return err
	}
	signed, err := key.Sign(trust.Revocations{Header: sign.Header("", env.now, 0), Licences: append(list.Licences, id)})
	if err == nil && len(signed) >= textfile.MaxBytes {
		err = fmt.Errorf("%s is full, at %d licences", c.List, len(list.Licences))
	}
	if err == nil {
		err = create(c.List+".new", []byte(signed+"\n"), 0o644)
	}
	if err != nil {
		return err
	}
	return os.Rename(c.List+".new", c.List)
}

type replaceCommand struct {
	revokeCommand
	terms
}

// Run keeps the terms that are not given, and prints the new licence before it revokes the old, so that a failure leaves one that works.
func (c replaceCommand) Run(env environment) error {
	key, old, err := c.read()
	if err != nil {
		return err
	}
	next := old
	next.Header, next.Replaces = sign.Header(old.Subject, env.now, 0), old.ID
	next.Expires = old.Expires
	if err := c.apply(&next); err != nil {
		return err
	}
	if next.Expires != 0 && next.Expires <= next.Issued {
		return fmt.Errorf("the licence expired at %v; give --days for the new one", old.Expires)
	}
	if err := env.printSigned(key, next); err != nil {
		return err
	}
	return c.revoke(env, key, old.ID)
}

type verifyLicenceCommand struct {
	verifier
	List string `placeholder:"FILE" help:"A revocation list to check it against."`
}

func (c verifyLicenceCommand) Run(env environment) error {
	list, err := textfile.ReadOptional(c.List)
	if err != nil {
		return err
	}
	return show(env, c.verifier, func(key ed25519.PublicKey, signed string) (trust.Licence, error) {
		return trust.VerifyLicence(key, signed, list, env.now)
	})
}
