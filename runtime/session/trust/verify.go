package trust

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/netgen-go/netgen/runtime/session"
)

// Why a document is refused.
var (
	ErrMalformed = errors.New("it is cut short, or is no signed document")
	ErrWrongKind = errors.New("it is another kind of document")
	ErrWrongKey  = errors.New("it was signed with another key")
	ErrChanged   = errors.New("it has been changed since it was signed")
	ErrExpired   = errors.New("it has expired")
	ErrEarly     = errors.New("it is not valid yet")
	ErrRevoked   = errors.New("it has been revoked")
	ErrScope     = errors.New("it is for something else")
)

// clockSkew is how far ahead a signer's clock may be.
const clockSkew = 5 * time.Minute

// KeyID names a key in a document, so that the wrong key can be told from a forgery.
func KeyID(key ed25519.PublicKey) string {
	sum := sha256.Sum256(key)
	return fmt.Sprintf("%x", sum[:8])
}

// ParseKey reads a public key in PEM.
func ParseKey(text string) (ed25519.PublicKey, error) {
	block, _ := pem.Decode([]byte(strings.TrimSpace(text)))
	if block == nil || block.Type != "PUBLIC KEY" {
		return nil, errors.New("this is not a public key; one starts with -----BEGIN PUBLIC KEY-----")
	}
	parsed, err := x509.ParsePKIXPublicKey(block.Bytes)
	if key, ok := parsed.(ed25519.PublicKey); ok {
		return key, nil
	}
	return nil, errors.Join(errors.New("this is not an Ed25519 key"), err)
}

// Verify returns a document if the key signed it and it is valid at a time. Blanks and line breaks in it are ignored.
func Verify[D Document](key ed25519.PublicKey, signed string, now time.Time) (none D, err error) {
	document, err := Authentic[D](key, signed)
	if err != nil {
		return none, err
	}
	if err := checkTimes(document, now); err != nil {
		return none, fmt.Errorf("the %s is refused: %w", none.Kind(), err)
	}
	return document, nil
}

// Authentic is [Verify] with no regard for time, as for renewing what has expired.
func Authentic[D Document](key ed25519.PublicKey, signed string) (none D, err error) {
	var document D
	read := func(payload []byte) error { return json.Unmarshal(payload, &document) }
	if err := verify(key, strings.Join(strings.Fields(signed), ""), none.Kind(), read); err != nil {
		return none, fmt.Errorf("the %s is refused: %w", none.Kind(), err)
	}
	return document, nil
}

func verify(key ed25519.PublicKey, signed, kind string, read func(payload []byte) error) error {
	parser := jwt.NewParser(jwt.WithValidMethods([]string{jwt.SigningMethodEdDSA.Alg()}), jwt.WithStrictDecoding(), jwt.WithoutClaimsValidation())
	token, err := parser.Parse(signed, func(*jwt.Token) (any, error) { return key, nil })
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed) || token == nil:
		return ErrMalformed
	case err != nil && token.Header["kid"] != KeyID(key):
		return ErrWrongKey
	case err != nil:
		return ErrChanged
	case token.Header["typ"] != "netgen-"+kind:
		return fmt.Errorf("%w: %v", ErrWrongKind, token.Header["typ"])
	case token.Header["v"] != float64(Version):
		return fmt.Errorf("%w: it has format %v, and this build reads %d", ErrWrongKind, token.Header["v"], Version)
	}
	payload, err := parser.DecodeSegment(strings.Split(signed, ".")[1])
	if err != nil || read(payload) != nil {
		return ErrMalformed
	}
	return nil
}

func checkTimes(d Document, now time.Time) error {
	issued, _ := d.GetIssuedAt() // a Header returns no error
	expires, _ := d.GetExpirationTime()
	switch {
	case expires != nil && !now.Before(expires.Time):
		return fmt.Errorf("%w, at %v", ErrExpired, At(expires.Time))
	case issued != nil && now.Add(clockSkew).Before(issued.Time):
		return fmt.Errorf("%w: it was issued at %v; check this machine's clock", ErrEarly, At(issued.Time))
	default:
		return nil
	}
}

// VerifyLicence is [Verify] for a licence, which must not be on a revocation list from the same key. The list may be empty.
func VerifyLicence(key ed25519.PublicKey, signed, revocations string, now time.Time) (Licence, error) {
	licence, err := Verify[Licence](key, signed, now)
	if err != nil || revocations == "" {
		return licence, err
	}
	list, err := Verify[Revocations](key, revocations, now)
	if err == nil && slices.Contains(list.Licences, licence.ID) {
		err = fmt.Errorf("the licence is refused: %w", ErrRevoked)
	}
	if err != nil {
		return Licence{}, err
	}
	return licence, nil
}

// Allows reports whether the licence covers a profile.
func (l Licence) Allows(profile session.Profile) bool { return slices.Contains(l.Profiles, profile.ID) }

// VerifyRepair is [Verify] for a repair, which must be for this server and record.
func VerifyRepair(key ed25519.PublicKey, signed, server, record string, now time.Time) (Repair, error) {
	repair, err := Verify[Repair](key, signed, now)
	if err == nil && (repair.Subject != server || repair.Record != record) {
		return Repair{}, fmt.Errorf("the repair is refused: %w: record %q of server %q", ErrScope, repair.Record, repair.Subject)
	}
	return repair, err
}

// Tickets admits the players whose credential is a ticket to this server, under the name that is in it.
// A ticket must expire, and until then lets in whoever has it.
func Tickets(key ed25519.PublicKey, server string) session.Auth {
	return func(a session.Applicant) (string, error) {
		switch ticket, err := Verify[Ticket](key, a.Credential, a.Now); {
		case err != nil:
			return "", session.Deny(err.Error())
		case ticket.Server != server:
			return "", session.Deny("the ticket is for another server")
		case ticket.Expires == 0:
			return "", session.Deny("the ticket never expires, and so is not accepted")
		default:
			return ticket.Subject, nil
		}
	}
}
