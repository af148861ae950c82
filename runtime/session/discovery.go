package session

import "context"

// Discovery lists sessions for players to choose from. Package lan implements it for a local network, and a game could
// implement it with the lobby service of a game store.
type Discovery interface {
	// Advertise lists the token's session until ctx is done.
	Advertise(ctx context.Context, token Token) error
	// Browse returns the tokens of the listed sessions. Anyone can list a session, so do not trust what a token says.
	Browse(ctx context.Context) ([]Token, error)
}
