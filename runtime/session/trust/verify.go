package trust

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/netgen-go/netgen/runtime/session"
)

// These errors say why a document is refused.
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

// clockSkew is how far the signer's clock may be ahead of the verifier's clock.
const clockSkew = 5 * time.Minute

// Verify decodes the text of a signed document. It returns an error unless the document was signed with the given key
// and is valid at the given time. White space and line breaks in the text are ignored.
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

// Authentic is like [Verify], but does not check the document's times. Use it to read an expired document, for example
// in order to renew the document.
func Authentic[D Document](key ed25519.PublicKey, signed string) (none D, err error) {
	compact := strings.Join(strings.Fields(signed), "")
	payload, err := verifiedPayload(key, compact, none.Kind())
	var document D
	if err == nil {
		if jsonErr := json.Unmarshal(payload, &document); jsonErr != nil {
			err = ErrMalformed
		}
	}
	if err != nil {
		return none, fmt.Errorf("the %s is refused: %w", none.Kind(), err)
	}
	return document, nil
}

// verifiedPayload checks a token's signature, kind and format version, and returns the token's JSON payload.
func verifiedPayload(key ed25519.PublicKey, signed, kind string) ([]byte, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	parser := jwt.NewParser(
		jwt.WithValidMethods([]string{jwt.SigningMethodEdDSA.Alg()}),
		jwt.WithStrictDecoding(),
		jwt.WithoutClaimsValidation(),
	)
	token, err := parser.Parse(signed, func(*jwt.Token) (any, error) { return key, nil })
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed) || token == nil:
		return nil, ErrMalformed
	case err != nil && token.Header["kid"] != KeyID(key):
		return nil, ErrWrongKey
	case err != nil:
		return nil, ErrChanged
	case token.Header["typ"] != "netgen-"+kind:
		return nil, fmt.Errorf("%w: %v", ErrWrongKind, token.Header["typ"])
	case token.Header["v"] != float64(Version):
		const format = "%w: it has format %v, and this build reads %d"
		return nil, fmt.Errorf(format, ErrWrongKind, token.Header["v"], Version)
	}

	// A token is a header, a payload and a signature, with dots between them.
	payload, err := parser.DecodeSegment(strings.Split(signed, ".")[1])
	if err != nil {
		return nil, ErrMalformed
	}
	return payload, nil
}

// checkTimes refuses a document that has expired, or that was issued later than now by more than clockSkew.
func checkTimes(d Document, now time.Time) error {
	issued, _ := d.GetIssuedAt() // The methods of Header never return an error.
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

// VerifyLicence calls [Verify] on a licence, and also refuses a licence that is on the revocation list. The list must
// be signed with the same key. Pass an empty string if there is no list.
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

// VerifyRepair calls [Verify] on a repair, and also refuses a repair that is for a different server or record.
func VerifyRepair(key ed25519.PublicKey, signed, server, record string, now time.Time) (Repair, error) {
	repair, err := Verify[Repair](key, signed, now)
	if err == nil && (repair.Subject != server || repair.Record != record) {
		const format = "the repair is refused: %w: record %q of server %q"
		return Repair{}, fmt.Errorf(format, ErrScope, repair.Record, repair.Subject)
	}
	return repair, err
}

// Tickets returns a [session.Auth] that admits a player whose credential is a valid ticket to the named server. The
// player gets the name that is in the ticket. Anyone who holds a ticket can use it until it expires, so a ticket that
// never expires is refused. Tickets panics if key is not an Ed25519 public key.
func Tickets(key ed25519.PublicKey, server string) session.Auth {
	if len(key) != ed25519.PublicKeySize {
		panic("trust: Tickets needs an Ed25519 public key; ParseKey reads one")
	}
	return func(applicant session.Applicant) (string, error) {
		ticket, err := Verify[Ticket](key, applicant.Credential, applicant.Now)
		switch {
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
