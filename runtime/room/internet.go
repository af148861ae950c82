package room

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
)

// internet is the default network of a client. It tries an address's QUIC port, and then its WebSocket.
type internet struct {
	// hasFallenBack is true if the latest connection has given up on the QUIC port.
	hasFallenBack bool
	// prefersWebSocket is true once a WebSocket has worked where the QUIC port did not. Later connections then spare
	// the player the wait for UDP to fail again, which would be a long pause when the room moves.
	prefersWebSocket bool
}

// Listen implements [session.Network].
func (*internet) Listen() (transport.Listener, string, error) {
	return nil, "", errors.New("the client of a room does not listen")
}

// Dial implements [session.Network].
func (n *internet) Dial(address string) transport.Dialer {
	var overUDP, overWebSocket transport.Dialer
	for _, part := range partsOf(address) {
		if strings.Contains(part, "://") {
			overWebSocket = websocket.Dialer{URL: part}
		} else {
			overUDP = quicDialer(part)
		}
	}

	n.hasFallenBack = false
	switch {
	case overWebSocket == nil && overUDP == nil:
		return quicDialer(address) // Its connection fails, and says what an address looks like.
	case overWebSocket == nil:
		return overUDP
	case overUDP == nil || n.prefersWebSocket:
		return overWebSocket
	default:
		onFallback := func(error) { n.hasFallenBack = true }
		return transport.Fallback{First: overUDP, Second: overWebSocket, OnFallback: onFallback}
	}
}

// noteAnswer is told that a server has answered on the latest connection.
func (n *internet) noteAnswer() { n.prefersWebSocket = n.prefersWebSocket || n.hasFallenBack }

// partsOf returns the QUIC join address and the WebSocket URL that an address may have.
func partsOf(address string) []string {
	return strings.FieldsFunc(address, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// asSecureAs removes any ws:// URL from an address that a server has sent, so that the player's secrets are not sent in
// the clear. It keeps the URL if entry, the address that the game gave, has a ws:// URL too. It reports false if no
// part of the address is left.
func asSecureAs(entry, address string) (kept string, isUsable bool) {
	isPlain := func(part string) bool {
		scheme, _, _ := strings.Cut(strings.ToLower(part), "://")
		return scheme == "ws" || scheme == "http"
	}
	parts := partsOf(address)
	if slices.ContainsFunc(partsOf(entry), isPlain) || !slices.ContainsFunc(parts, isPlain) {
		return address, true
	}
	kept = strings.Join(slices.DeleteFunc(parts, isPlain), ",")
	return kept, kept != ""
}
