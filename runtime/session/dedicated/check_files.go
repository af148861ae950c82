package dedicated

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/netgen-go/netgen/internal/textfile"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger/bolt"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

// CheckFiles returns every problem with the files that the settings name. It opens no port and creates no file.
//
// The issuer argument is the same key as [Game.Issuer]. If issuer is nil, the licence and the revocation list are only
// checked to have the form of signed documents.
func (c Config) CheckFiles(issuer ed25519.PublicKey, now time.Time) error {
	c, err := c.Load()
	if err != nil {
		return err
	}

	var p problems
	if len(issuer) == 0 {
		p = c.checkLicensingWithoutIssuer()
	} else {
		p = c.checkLicensing(issuer, now)
	}
	if c.NetTicketKey != "" {
		_, err = textfile.Parse(c.NetTicketKey, trust.ParseKey)
		p.add("ticket_key", err)
	}
	_, err = c.ports().QUIC(slog.New(slog.DiscardHandler))
	p = append(p, err)
	p.add("store", checkStore(c.Store))
	return errors.Join(p...)
}

// checkLicensing checks the licence, the revocation list and the audit key in the same way as a starting server does.
func (c Config) checkLicensing(issuer ed25519.PublicKey, now time.Time) problems {
	result, err := c.readLicensing(issuer, now)
	p := problems{cmp.Or(err, result.refusal)}
	if c.Licence == "" && c.Revocations != "" {
		// readLicensing skips the revocation list when there is no licence, so check the list here.
		p = append(p, result.checkRevocations(c.Revocations, issuer, now))
	}
	return p
}

// checkLicensingWithoutIssuer checks as much of the licence, the revocation list and the audit key as can be checked
// without the issuer's public key.
func (c Config) checkLicensingWithoutIssuer() problems {
	var p problems
	p.add("licence", checkSigned[trust.Licence](c.Licence))
	p.add("revocations", withRevocationAdvice(checkSigned[trust.Revocations](c.Revocations)))

	profile, _ := session.Resolve(session.DedicatedServer, c.Licence != "", c.Profile)
	p.require(profile.ID != "", "profile %s needs a licence", c.Profile)
	if c.Profile == "" {
		// The profile then depends on the terms of the licence, which cannot be verified here.
		profile = session.CommunityDedicated()
	}
	_, err := c.readAuditKey(profile)
	return append(p, err)
}

// checkSigned checks that a file holds a signed document, no matter who signed it. An empty path passes.
func checkSigned[D trust.Document](path string) error {
	if path == "" {
		return nil
	}
	// A well-formed document fails verification against a random key with ErrWrongKey, and with no other error.
	_, err := textfile.Parse(path, func(signed string) (D, error) {
		return trust.Authentic[D](sign.NewKey().Public(), signed)
	})
	if errors.Is(err, trust.ErrWrongKey) {
		return nil
	}
	return err
}

// checkStore checks that a server could open or create the store file.
func checkStore(path string) error {
	info, err := os.Stat(path)
	isEmpty := err == nil && info.Mode().IsRegular() && info.Size() == 0
	if errors.Is(err, fs.ErrNotExist) || isEmpty {
		// The server creates the store file, but does not create the file's folder.
		_, err = os.Stat(filepath.Dir(path))
		return err
	}

	store, err := bolt.Open(path)
	switch {
	case errors.Is(err, bolt.ErrInUse):
		// A running server has the store open, and checked the store when it started.
		return nil
	case err != nil:
		return err
	default:
		return store.Close()
	}
}
