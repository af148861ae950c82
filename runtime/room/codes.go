package room

import (
	"errors"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/session"
)

// These codes say why a request was refused, or why a player's time in a room ended. A server of rooms also uses the
// codes of packages protocol and session.
const (
	// UnknownKind means that no server has a kind of room with the requested name.
	UnknownKind protocol.Code = "UNKNOWN_KIND"
	// NotFound means that no room has the code or the ID.
	NotFound protocol.Code = "ROOM_NOT_FOUND"
	// Full means that every seat of the room is taken or reserved.
	Full protocol.Code = "ROOM_FULL"
	// Locked means that the game has locked the room: see [Room.SetLocked].
	Locked protocol.Code = "ROOM_LOCKED"
	// QueueTimedOut means that no match was found within [QueueRules.Timeout].
	QueueTimedOut protocol.Code = "QUEUE_TIMED_OUT"
	// SeatExpired means that the player's seat was given up before the player took it.
	SeatExpired protocol.Code = "SEAT_EXPIRED"
	// Moved is the code with which calls in flight fail when their room moves to another server. It never ends a
	// [Client], which follows the room.
	Moved protocol.Code = "ROOM_MOVED"
	// Failed means that the room's code panicked or hung, or that the room could not start.
	Failed protocol.Code = "ROOM_FAILED"
	// Lost means that no server has the room any more, usually because its server has died.
	Lost protocol.Code = "ROOM_LOST"
)

func refuse(code protocol.Code, format string, args ...any) *protocol.Refusal {
	return &protocol.Refusal{Code: code, Reason: fmt.Sprintf(format, args...)}
}

// refusalIn returns the refusal that an error carries, or nil.
func refusalIn(err error) *protocol.Refusal {
	refusal, _ := errors.AsType[*protocol.Refusal](err)
	return refusal
}

// hasCode reports whether err carries any of the codes.
func hasCode(err error, codes ...protocol.Code) bool {
	return slices.ContainsFunc(codes, func(code protocol.Code) bool { return errors.Is(err, code) })
}

// These refusals are each made in several places.

func refuseAsBusy() *protocol.Refusal {
	return refuse(session.TryAgain, "the server is having trouble; try again in a moment")
}

func refuseAsDraining() *protocol.Refusal {
	return refuse(session.Draining, "this server is about to stop, and takes no new players")
}

func refuseAsEnded() *protocol.Refusal { return refuse(NotFound, "that room has ended") }

func refuseAsExpired() *protocol.Refusal {
	return refuse(SeatExpired, "your seat in the room has been given up")
}

func refuseAsReplaced() *protocol.Refusal {
	return refuse(protocol.Replaced, "you have joined from somewhere else")
}
