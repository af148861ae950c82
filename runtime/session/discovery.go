package session

import "context"

// Discovery lists sessions for players to choose from. Package lan has one; a store's lobbies would be another.
type Discovery interface {
	// Advertise lists a session until ctx is done.
	Advertise(ctx context.Context, token Token) error
	// Browse returns those that are listed. Anyone may have listed them, so what they say of themselves is not to be trusted.
	Browse(ctx context.Context) ([]Token, error)
}
