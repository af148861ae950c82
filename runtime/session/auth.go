package session

import (
	"crypto/sha256"
	"crypto/subtle"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// Applicant is a player who asks to join. Only Address and Now are not their own word.
type Applicant struct {
	Name, Credential string
	Address          string
	Now              time.Time
}

// Auth admits a player by returning the name that they are to go by. Otherwise it returns
// [Deny] or [Retry], or any other error, whose text the player is not told. It must not block.
type Auth func(Applicant) (name string, err error)

// Deny turns a player away, with a reason for them. It counts against their address.
func Deny(reason string) error { return &protocol.Refusal{Code: protocol.Denied, Reason: reason} }

// Retry has a player ask again shortly, as while a slow check is under way.
func Retry(reason string) error { return &protocol.Refusal{Code: TryAgain, Reason: reason} }

// Password admits those whose credential is the password.
func Password(password string) Auth {
	want := sha256.Sum256([]byte(password))
	return func(a Applicant) (string, error) {
		switch got := sha256.Sum256([]byte(a.Credential)); {
		case subtle.ConstantTimeCompare(got[:], want[:]) == 1:
			return a.Name, nil
		case a.Credential == "":
			return "", Deny("this session needs a password")
		default:
			return "", Deny("the password is wrong")
		}
	}
}
