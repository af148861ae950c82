package dedicated

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/netgen-go/netgen/internal/textfile"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

// licensing is the result of checking a server's licence against the operator's settings.
type licensing struct {
	// profile is the profile that the server runs with.
	profile session.Profile
	// licence is the verified licence. It is zero if the settings name no licence, or if the licence was refused.
	licence trust.Licence
	// refusal is why the licence that the settings name was refused, or nil if it was not refused.
	refusal error
	// auditKey signs match logs. It is nil if the settings name no audit key.
	auditKey *sign.Key
}

// licenceStatus returns the licence's ID, or "refused" or "none", for [Status.Licence].
func (l *licensing) licenceStatus() string {
	switch {
	case l.refusal != nil:
		return "refused"
	case l.licence.ID == "":
		return "none"
	default:
		return l.licence.ID
	}
}

// refuseLicence discards the licence, and records why.
func (l *licensing) refuseLicence(reason error) {
	l.licence = trust.Licence{}
	l.refusal = reason
}

// resolveProfile returns the profile with the given ID. If id is empty, it returns the best profile that the licence
// allows.
func (l *licensing) resolveProfile(id string) (session.Profile, error) {
	licensed := l.licence.Allows(session.CompetitiveDedicated())
	return session.Resolve(session.DedicatedServer, licensed, id)
}

// readLicensing reads the licence, the revocation list and the audit key, and chooses the profile. Without a valid
// licence the server falls back to the community profile, unless the operator asked for another profile, which is an
// error.
func (c Config) readLicensing(issuer ed25519.PublicKey, now time.Time) (l licensing, err error) {
	if c.Licence != "" {
		l.licence, l.refusal = readLicence(c.Licence, issuer, now)
	}

	hasLicence := c.Licence != "" && l.refusal == nil
	if hasLicence && c.Revocations != "" {
		if err := l.checkRevocations(c.Revocations, issuer, now); err != nil {
			// An unreadable list does not show that the licence is revoked. So a server that would be competitive
			// fails to start, and does not fall back to the community profile without the operator noticing.
			wanted, _ := l.resolveProfile(c.Profile)
			if wanted.Trust == session.Competitive {
				return l, err
			}
			l.refuseLicence(err)
		}
	}

	l.profile, err = l.resolveProfile(c.Profile)
	if err != nil {
		return l, errors.Join(err, l.refusal)
	}
	limitsSlots := l.licence.Allows(l.profile) && l.licence.Slots != 0
	if limitsSlots && *c.Slots > l.licence.Slots {
		return l, fmt.Errorf("slots is %d, and the licence allows %d", *c.Slots, l.licence.Slots)
	}
	l.auditKey, err = c.readAuditKey(l.profile)
	return l, err
}

func readLicence(path string, issuer ed25519.PublicKey, now time.Time) (trust.Licence, error) {
	if len(issuer) == 0 {
		return trust.Licence{}, errors.New("this game issues no licences")
	}
	return textfile.Parse(path, func(signed string) (trust.Licence, error) {
		return trust.Verify[trust.Licence](issuer, signed, now)
	})
}

// checkRevocations refuses the licence if the revocation list at path names the licence. It returns an error only if
// the list cannot be read or verified.
func (l *licensing) checkRevocations(path string, issuer ed25519.PublicKey, now time.Time) error {
	list, err := textfile.Parse(path, func(signed string) (trust.Revocations, error) {
		return trust.Verify[trust.Revocations](issuer, signed, now)
	})
	if err != nil {
		return fmt.Errorf("revocations: %w", withRevocationAdvice(err))
	}
	if slices.Contains(list.Licences, l.licence.ID) {
		l.refuseLicence(fmt.Errorf("the licence is refused: %w, by %s", trust.ErrRevoked, path))
	}
	return nil
}

// withRevocationAdvice tells the operator where to get a revocation list, if err says that the list is missing or
// malformed.
func withRevocationAdvice(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, trust.ErrMalformed) {
		const advice = "get the list from the game's maker, who can make an empty one with netctl licence new-list"
		return fmt.Errorf("%w; %s", err, advice)
	}
	return err
}

// readAuditKey returns the key that signs match logs. It returns nil if the settings name no key and the profile needs
// none.
func (c Config) readAuditKey(profile session.Profile) (*sign.Key, error) {
	if c.AuditKey == "" {
		if profile.Progression == session.CompetitiveSigned {
			const format = "profile %s signs its results, so it needs an audit_key; netctl key makes one"
			return nil, fmt.Errorf(format, profile.ID)
		}
		return nil, nil
	}
	key, err := textfile.Parse(c.AuditKey, sign.ParseKey)
	if err != nil {
		return nil, fmt.Errorf("audit_key: %w", err)
	}
	return &key, nil
}
