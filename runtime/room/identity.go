package room

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
	"github.com/netgen-go/netgen/runtime/session"
)

const (
	// authTimeout is how long the game's Auth may take.
	authTimeout = 10 * time.Second
	// maxIdentity is the most bytes in a name that Auth returns.
	maxIdentity = 256
)

// applicant is a player whom the server has identified, and who asks for a seat. Servers send it to each other.
type applicant struct {
	// Seat is the hash of the client's ticket. It names the player's seat within a room.
	Seat string `json:"seat"`
	// Name is the name that the player goes by.
	Name string `json:"name,omitzero"`
	// Account is the key of the player's data in the store. It is empty if the player has no identity.
	Account string `json:"account,omitzero"`
	// Party is the hash of the party's secret. It is empty unless the player queued with others.
	Party  string  `json:"party,omitzero"`
	Rating float64 `json:"rating,omitzero"`
	// Versions holds the versions of the player's build.
	Versions exchange.Versions `json:"versions,omitempty"`
}

// hashOf returns the form in which servers keep and share a client's secret.
func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return fmt.Sprintf("%X", sum[:16])
}

// identify finds out who has sent a request, or refuses them.
func (s *Server) identify(ctx context.Context, request exchange.Request, address string) (applicant, error) {
	player := applicant{Seat: hashOf(request.Ticket), Name: request.Player, Versions: request.Versions}
	if s.config.Auth == nil {
		if request.Credential != "" {
			player.Account = "guest/" + hashOf(request.Credential)
		}
		return player, nil
	}

	name, err := s.authenticate(ctx, request, address)
	if err != nil {
		return player, err
	}
	if len(name) > maxIdentity {
		return player, fmt.Errorf("the name from Auth has %d bytes; the limit is %d", len(name), maxIdentity)
	}
	player.Name = name
	if name != "" {
		player.Account = "player/" + name
	}
	return player, nil
}

// authenticate runs the game's Auth, within the limit on wrong credentials.
func (s *Server) authenticate(ctx context.Context, request exchange.Request, address string) (name string, err error) {
	failures := s.guard.wrongCredentials
	if err := failures.check(address); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, authTimeout)
	defer cancel()
	asked := session.Applicant{Name: request.Player, Credential: request.Credential, Address: address, Now: time.Now()}
	err = fault.Safely(func() (err error) {
		name, err = s.config.Auth(asked.WithContext(ctx))
		return err
	})

	switch {
	case err == nil:
		// Check the limit again. Otherwise an attacker could start many guesses before the first of them had failed.
		return name, failures.check(address)
	case errors.Is(err, fault.ErrPanic):
		return "", fmt.Errorf("the game's Auth: %w", err)
	case refusalIn(err) == nil && ctx.Err() != nil:
		return "", refuseAsBusy()
	case refusalIn(err) == nil:
		s.logger.Warn("Auth turned a player away", "client", address, "error", err)
		err = refuse(protocol.Denied, "you may not join this server")
	}
	if errors.Is(err, protocol.Denied) {
		if overLimit := failures.charge(address); overLimit != nil {
			return "", overLimit
		}
	}
	return "", err
}
