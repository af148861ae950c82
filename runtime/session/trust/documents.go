// Package trust verifies signed documents without using the network. The documents are licences, revocation lists,
// tickets, match audits and repairs. Each document is a JSON Web Token signed with Ed25519. Package sign creates the
// documents.
package trust

import (
	"encoding/json"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Version is the format version of every kind of document. A document with a different version is refused.
const Version = 1

// Document is a [Licence], [Revocations], [Ticket], [Audit] or [Repair].
type Document interface {
	jwt.Claims
	// Kind names the type of document. The name is signed too, so one kind of document cannot be used as another kind.
	Kind() string
}

// Header holds the fields that every document has.
type Header struct {
	// ID identifies the document.
	ID string `json:"jti"`
	// Subject is who or what the document is about. Its meaning depends on the kind of document.
	Subject string `json:"sub,omitzero"`
	// Issued is when the document becomes valid.
	Issued Instant `json:"iat"`
	// Expires is when the document stops being valid. If it is zero, the document never expires.
	Expires Instant `json:"exp,omitzero"`
}

// Instant is a time in whole seconds since 1970.
type Instant int64

// At converts a time to an Instant, dropping any fraction of a second.
func At(t time.Time) Instant { return Instant(t.Unix()) }

// Time returns the instant in UTC.
func (i Instant) Time() time.Time { return time.Unix(int64(i), 0).UTC() }

func (i Instant) String() string { return i.Time().Format(time.RFC3339) }

// date converts the instant for package jwt, in which nil stands for a missing time.
func (i Instant) date() (*jwt.NumericDate, error) {
	if i == 0 {
		return nil, nil
	}
	return jwt.NewNumericDate(i.Time()), nil
}

// GetExpirationTime implements [jwt.Claims].
func (h Header) GetExpirationTime() (*jwt.NumericDate, error) { return h.Expires.date() }

// GetIssuedAt implements [jwt.Claims].
func (h Header) GetIssuedAt() (*jwt.NumericDate, error) { return h.Issued.date() }

// GetNotBefore implements [jwt.Claims].
func (h Header) GetNotBefore() (*jwt.NumericDate, error) { return nil, nil }

// GetIssuer implements [jwt.Claims].
func (h Header) GetIssuer() (string, error) { return "", nil }

// GetSubject implements [jwt.Claims].
func (h Header) GetSubject() (string, error) { return h.Subject, nil }

// GetAudience implements [jwt.Claims].
func (h Header) GetAudience() (jwt.ClaimStrings, error) { return nil, nil }

// Licence lets a server's operator run session profiles other than the community profile. Its Subject is the operator.
type Licence struct {
	Header
	// Profiles lists the IDs of the profiles that the licence allows.
	Profiles []string `json:"profiles"`
	// Slots is the most players that a server may have under those profiles. Zero means no limit.
	Slots int `json:"slots,omitzero"`
	// Replaces is the ID of the licence that this licence was issued to replace, if any.
	Replaces string `json:"replaces,omitzero"`
}

// Revocations lists the licences that their issuer has withdrawn.
type Revocations struct {
	Header
	// Licences holds the IDs of the revoked licences.
	Licences []string `json:"licences"`
}

// Ticket lets one player join one server. Its Subject is the player's name.
type Ticket struct {
	Header
	// Server is the name of the server that the player may join.
	Server string `json:"aud"`
}

// Audit is the record of one match. Its ID is the match's ID, its Subject is the server's name, and Issued is when the
// match ended.
type Audit struct {
	Header
	// Profile is the ID of the server's profile.
	Profile string `json:"profile"`
	// Protocol lists each package of the server's protocol with its version.
	Protocol string `json:"protocol"`
	// RulesetHash identifies the rules under which the match was played.
	RulesetHash string `json:"ruleset"`
	// Licence is the ID of the server's licence, if it had one.
	Licence string `json:"licence,omitzero"`
	// Scene is the scene in which the match began.
	Scene string `json:"scene,omitzero"`
	// Began is when the match began.
	Began Instant `json:"began"`
	// Completed is false if the match was cut short.
	Completed bool `json:"completed"`
	// Result is the outcome of the match, in the game's own words.
	Result string `json:"result"`
	// Players lists the name of every player who was in the match at any time.
	Players []string `json:"players"`
}

// Repair authorises a new value for one record on one server. Its Subject is the server's name.
type Repair struct {
	Header
	// Record is the ID of the record to change.
	Record string `json:"record"`
	// Value is the record's new value.
	Value json.RawMessage `json:"value"`
	// Reason explains the change to whoever applies it.
	Reason string `json:"reason,omitzero"`
}

// Kind implements [Document].
func (Licence) Kind() string { return "licence" }

// Kind implements [Document].
func (Revocations) Kind() string { return "revocation-list" }

// Kind implements [Document].
func (Ticket) Kind() string { return "ticket" }

// Kind implements [Document].
func (Audit) Kind() string { return "audit" }

// Kind implements [Document].
func (Repair) Kind() string { return "repair" }
