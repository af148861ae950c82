package zone

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// Whoever connects to the lobby sends a request as the connection's token. The first word of the request is a verb.
const (
	// joinVerb asks the lobby to admit a player. The player's own token follows.
	joinVerb = "join"
	// findVerb asks for the address of a zone's server. The zone's number and the player's ticket follow.
	findVerb = "find"
	// serveVerb connects a zone's server to the lobby's world. A signed [serverToken] follows.
	serveVerb = "serve"
)

// redirected is the code of the refusal with which the lobby answers a player's request.
// Because the answer is a refusal, a player never becomes a peer of the lobby's world.
const redirected protocol.Code = "REDIRECTED"

// redirect returns the answer that sends a player to a zone's server. The ticket is empty in the answer to a look-up.
func redirect(to record.Place, ticket string) *protocol.Refusal {
	reason := fmt.Sprintf("%d %d %q %q", to.Zone, to.Epoch, to.Address, ticket)
	return &protocol.Refusal{Code: redirected, Reason: reason}
}

// parseRedirect reads the reason of a refusal that [redirect] made.
func parseRedirect(reason string) (to record.Place, ticket string, err error) {
	_, err = fmt.Sscanf(reason, "%d %d %q %q", &to.Zone, &to.Epoch, &to.Address, &ticket)
	if err != nil {
		err = &protocol.Refusal{Code: protocol.Malformed, Reason: "the lobby's answer: " + err.Error()}
	}
	return to, ticket, err
}
