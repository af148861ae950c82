package session

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// Applicant is a player who asks to join.
type Applicant struct {
	// Name is the name that the player asks for. Nothing has verified it.
	Name string
	// Credential is the password or ticket that the player sent. Nothing has verified it.
	Credential string
	// Address is where the connection came from, as the host's transport reports it.
	Address string
	// Now is the time on the host.
	Now time.Time

	// ctx is nil in a session, where an Auth must not block.
	ctx context.Context
}

// Context returns the context for an [Auth] that waits, as one may on a server of rooms. It is cancelled when the
// player has gone or has waited too long. It is never nil.
func (a Applicant) Context() context.Context {
	if a.ctx == nil {
		return context.Background()
	}
	return a.ctx
}

// WithContext returns a copy of the applicant that has another context.
func (a Applicant) WithContext(ctx context.Context) Applicant {
	a.ctx = ctx
	return a
}

// Auth decides whether a new player may join. To admit the player, it returns the name that the player will go by.
// To refuse the player, it returns an error from [Deny] or [Retry]. Any other error also refuses the player, who is not
// shown that error's text. An Auth is not called for a player who is rejoining. In a session it runs on the tick, and
// must not block. A server of rooms calls it on a goroutine of its own, so there it may wait for a database.
//
// Auth is the usual admission hook in a session. The Admit function of the game's server config is needed only for a
// check that the game also makes without a session. Admit runs after Auth has accepted the player, and gets the
// credential as its token. The server config's Door is ignored, because the session supplies its own.
type Auth func(Applicant) (name string, err error)

// Deny returns the error with which an [Auth] refuses a player. The player is shown the reason, and the failure counts
// towards the [JoinLimit] of the player's address.
func Deny(reason string) error { return &protocol.Refusal{Code: protocol.Denied, Reason: reason} }

// Retry returns the error with which an [Auth] tells the joining player's session to try again shortly. Use it while a
// slow check runs in the background.
func Retry(reason string) error { return &protocol.Refusal{Code: TryAgain, Reason: reason} }

// Password returns an [Auth] that admits the players whose credential equals the password.
func Password(password string) Auth {
	// Comparing hashes takes the same time whatever the lengths of the password and the credential.
	want := sha256.Sum256([]byte(password))
	return func(applicant Applicant) (string, error) {
		got := sha256.Sum256([]byte(applicant.Credential))
		switch {
		case subtle.ConstantTimeCompare(got[:], want[:]) == 1:
			return applicant.Name, nil
		case applicant.Credential == "":
			return "", Deny("this session needs a password")
		default:
			return "", Deny("the password is wrong")
		}
	}
}
