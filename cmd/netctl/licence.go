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
	day = 24 * time.Hour
	// maxDays is the most days for which a licence with an expiry date can be issued. It is about a century.
	maxDays = 36500
)

// terms holds the flags that say what a licence grants. A field is nil if its flag was not given.
type terms struct {
	Profiles []string `placeholder:"ID" help:"The profiles that it allows. The default is competitive-dedicated."`
	Slots    *int     `placeholder:"N" help:"The most players. 0, the default, is any number."`
	Days     *int     `placeholder:"N" help:"How long it lasts. 0, the default, is for ever."`
}

// apply sets the fields of the licence whose flags were given, and leaves the other fields unchanged.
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
		licence.Slots = *t.Slots
		if *t.Slots < 0 || *t.Slots > session.MaxSlots {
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

// issueLicenceCommand implements "netctl licence issue".
type issueLicenceCommand struct {
	Subject string `arg:"" help:"Who it is for."`
	signer
	terms
}

func (c issueLicenceCommand) Run(env environment) error {
	licence := trust.Licence{
		Header:   sign.Header(c.Subject, env.now, 0),
		Profiles: []string{session.CompetitiveDedicated().ID},
	}
	if err := c.apply(&licence); err != nil {
		return err
	}
	return c.signAndPrint(env, licence)
}

// newListCommand implements "netctl licence new-list".
type newListCommand struct {
	File string `arg:"" help:"The file to make."`
	signer
}

func (c newListCommand) Run(env environment) error {
	key, err := c.readKey()
	if err != nil {
		return err
	}
	signed, err := key.Sign(trust.Revocations{Header: sign.Header("", env.now, 0), Licences: []string{}})
	if err != nil {
		return err
	}
	return createFile(c.File, []byte(signed+"\n"), 0o644)
}

// revokeCommand implements "netctl licence revoke".
type revokeCommand struct {
	File string `arg:"" help:"The licence."`
	List string `required:"" placeholder:"FILE" help:"The revocation list, which is made if there is none."`
	signer
}

// readKeyAndLicence returns the signing key, and the licence that was signed with that key. It accepts an expired
// licence.
func (c revokeCommand) readKeyAndLicence() (key sign.Key, licence trust.Licence, err error) {
	key, err = c.readKey()
	if err != nil {
		return key, licence, err
	}
	licence, err = textfile.Parse(c.File, func(signed string) (trust.Licence, error) {
		return trust.Authentic[trust.Licence](key.Public(), signed)
	})
	return key, licence, err
}

func (c revokeCommand) Run(env environment) error {
	key, licence, err := c.readKeyAndLicence()
	if err != nil {
		return err
	}
	return c.revoke(env, key, licence.ID)
}

// revoke adds a licence's ID to the revocation list, and creates the list if its file does not exist.
func (c revokeCommand) revoke(env environment, key sign.Key, id string) error {
	list, err := textfile.Parse(c.List, func(signed string) (trust.Revocations, error) {
		return trust.Authentic[trust.Revocations](key.Public(), signed)
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.Contains(list.Licences, id) {
		return nil
	}

	updated := trust.Revocations{Header: sign.Header("", env.now, 0), Licences: append(list.Licences, id)}
	signed, err := key.Sign(updated)
	if err != nil {
		return err
	}
	if len(signed) >= textfile.MaxBytes {
		return fmt.Errorf("%s is full, at %d licences", c.List, len(list.Licences))
	}

	// The new list is written beside the old list and then renamed, so that a failure leaves the old list intact.
	temporary := c.List + ".new"
	if err := createFile(temporary, []byte(signed+"\n"), 0o644); err != nil {
		return err
	}
	return os.Rename(temporary, c.List)
}

// replaceCommand implements "netctl licence replace".
type replaceCommand struct {
	revokeCommand
	terms
}

// Run issues a new licence with the same terms as the old licence, except where a flag gives a new value. It
// prints the new licence before it revokes the old licence, so that a failure leaves the holder with a licence
// that works.
func (c replaceCommand) Run(env environment) error {
	key, old, err := c.readKeyAndLicence()
	if err != nil {
		return err
	}
	next := old
	next.Header = sign.Header(old.Subject, env.now, 0)
	next.Replaces = old.ID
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

// verifyLicenceCommand implements "netctl licence verify".
type verifyLicenceCommand struct {
	verifier
	List string `placeholder:"FILE" help:"A revocation list to check it against."`
}

func (c verifyLicenceCommand) Run(env environment) error {
	list := ""
	if c.List != "" {
		key, err := textfile.Parse(c.Key, trust.ParseKey)
		if err != nil {
			return err
		}
		// The list is verified on its own first, so that an error names the list's file and not the licence's file.
		list, err = textfile.Parse(c.List, func(signed string) (string, error) {
			_, err := trust.Verify[trust.Revocations](key, signed, env.now)
			return signed, err
		})
		if err != nil {
			return err
		}
	}
	return verifyAndPrint(env, c.verifier, func(key ed25519.PublicKey, signed string) (trust.Licence, error) {
		return trust.VerifyLicence(key, signed, list, env.now)
	})
}
