// Package trust verifies signed documents with no network: licences, revocation lists, tickets,
// match audits and repairs. Each is a JSON Web Token signed with Ed25519. Package sign makes them.
package trust

import (
	"encoding/json"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Version numbers the fields of every kind of document.
const Version = 1

// Document is one of the kinds below.
type Document interface {
	jwt.Claims
	// Kind keeps one kind from passing for another.
	Kind() string
}

// Header is what every document has. It is valid from Issued until Expires, or for ever if that is zero.
type Header struct {
	ID      string  `json:"jti"`
	Subject string  `json:"sub,omitzero"`
	Issued  Instant `json:"iat"`
	Expires Instant `json:"exp,omitzero"`
}

// Instant is a time in whole seconds since 1970.
type Instant int64

// At returns the instant of a time.
func At(t time.Time) Instant { return Instant(t.Unix()) }

// Time returns the instant in UTC.
func (i Instant) Time() time.Time { return time.Unix(int64(i), 0).UTC() }

func (i Instant) String() string { return i.Time().Format(time.RFC3339) }

func (i Instant) date() (*jwt.NumericDate, error) {
	if i == 0 {
		return nil, nil
	}
	return jwt.NewNumericDate(i.Time()), nil
}

// GetExpirationTime and the methods below implement [jwt.Claims].
func (h Header) GetExpirationTime() (*jwt.NumericDate, error) { return h.Expires.date() }
func (h Header) GetIssuedAt() (*jwt.NumericDate, error)       { return h.Issued.date() }
func (h Header) GetNotBefore() (*jwt.NumericDate, error)      { return nil, nil }
func (h Header) GetIssuer() (string, error)                   { return "", nil }
func (h Header) GetSubject() (string, error)                  { return h.Subject, nil }
func (h Header) GetAudience() (jwt.ClaimStrings, error)       { return nil, nil }

// Licence lets its subject run more than a community server.
type Licence struct {
	Header
	Profiles []string `json:"profiles"`
	// Slots is the most players under those profiles, or zero for any number.
	Slots    int    `json:"slots,omitzero"`
	Replaces string `json:"replaces,omitzero"`
}

// Revocations is the licences that no longer count, by ID.
type Revocations struct {
	Header
	Licences []string `json:"licences"`
}

// Ticket lets a player, its subject, into one server.
type Ticket struct {
	Header
	Server string `json:"aud"`
}

// Audit is the record of a match, whose ID it has. Its subject is the server.
type Audit struct {
	Header
	Profile     string   `json:"profile"`
	Protocol    string   `json:"protocol"`
	RulesetHash string   `json:"ruleset"`
	Licence     string   `json:"licence,omitzero"`
	Scene       string   `json:"scene,omitzero"`
	Began       Instant  `json:"began"`
	Completed   bool     `json:"completed"`
	Result      string   `json:"result"`
	Players     []string `json:"players"`
}

// Repair is a new value for one record of one server, its subject.
type Repair struct {
	Header
	Record string          `json:"record"`
	Value  json.RawMessage `json:"value"`
	Reason string          `json:"reason,omitzero"`
}

// Kind implements [Document], here and below.
func (Licence) Kind() string     { return "licence" }
func (Revocations) Kind() string { return "revocation-list" }
func (Ticket) Kind() string      { return "ticket" }
func (Audit) Kind() string       { return "audit" }
func (Repair) Kind() string      { return "repair" }
