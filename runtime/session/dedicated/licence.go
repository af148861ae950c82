package dedicated

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/internal/textfile"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

func readLicence(c Config, issuer ed25519.PublicKey, now time.Time) (trust.Licence, error) {
	if issuer == nil {
		return trust.Licence{}, errors.New("this game issues no licences")
	}
	signed, err := textfile.Read(c.Licence)
	if err != nil {
		return trust.Licence{}, err
	}
	revocations, err := textfile.ReadOptional(c.Revocations)
	if err != nil {
		return trust.Licence{}, err
	}
	return trust.VerifyLicence(issuer, signed, revocations, now)
}

// chooseProfile falls back on the community profile without a good licence, unless the operator has asked for more.
func (s *Server) chooseProfile(issuer ed25519.PublicKey) (err error) {
	c, refused := s.config, error(nil)
	if s.licenceState = "none"; c.Licence != "" {
		if s.licence, refused = readLicence(c, issuer, s.now); refused != nil {
			s.licenceState = "refused"
			s.log.Warn("running with no licence", "error", refused)
		} else {
			s.licenceState = s.licence.ID
		}
	}
	if s.profile, err = session.Resolve(session.DedicatedServer, s.licence.Allows(session.CompetitiveDedicated()), c.Profile); err != nil {
		return errors.Join(err, refused)
	}
	if s.licence.Allows(s.profile) && s.licence.Slots != 0 && *c.Slots > s.licence.Slots {
		return fmt.Errorf("slots is %d, and the licence allows %d", *c.Slots, s.licence.Slots)
	}
	return s.readAuditKey()
}

func (s *Server) readAuditKey() error {
	if s.config.AuditKey == "" {
		if s.profile.Progression == session.CompetitiveSigned {
			return fmt.Errorf("profile %s signs its results, so it needs an audit_key; netctl key makes one", s.profile.ID)
		}
		return nil
	}
	text, err := textfile.Read(s.config.AuditKey)
	if err != nil {
		return err
	}
	key, err := sign.ParseKey(text)
	if err != nil {
		return fmt.Errorf("audit_key: %w", err)
	}
	s.auditKey = &key
	return nil
}
