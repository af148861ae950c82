// Package explain turns netgen's errors into sentences that a player can understand without knowing error codes.
package explain

import (
	"errors"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// Disconnection says why a player is no longer in the game. It returns "" for nil.
func Disconnection(err error) string {
	if err == nil {
		return ""
	}
	switch codeOf(err) {
	case protocol.ServerClosed:
		return "The server has closed."
	case protocol.ServerFull:
		return "The arena is full. Try again in a moment."
	case protocol.TimedOut, protocol.TooSlow, protocol.QueueFull:
		return "The connection went quiet for too long."
	case protocol.LayoutMismatch, protocol.WireMismatch, protocol.IncompatibleMajor,
		protocol.ServerTooOld, protocol.ClientTooOld:
		return "The server has another version of the game. Reload this page."
	case protocol.Kicked, protocol.Denied:
		return "The server has turned you away."
	case protocol.ConnectionLost:
		return "The connection to the server was lost."
	default:
		return "Something went wrong, and you have left the game."
	}
}

// Unsent says why a player's line of chat or new name did not get through. It returns "" for nil.
func Unsent(err error) string {
	if err == nil {
		return ""
	}
	switch codeOf(err) {
	case protocol.NotConnected:
		return "That was not sent, because you are not in the game."
	case protocol.RateLimited:
		return "That was not sent, because you are sending too fast."
	case protocol.TooLarge:
		return "That was not sent, because it is too long."
	default:
		return "That could not be sent."
	}
}

// codeOf returns the code that err carries, or "".
func codeOf(err error) protocol.Code {
	code, _ := errors.AsType[protocol.Code](err)
	return code
}
