package session

import (
	"errors"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// What a [Preflight] can end in, with [protocol.IncompatibleMajor], [protocol.ClientTooOld] and [protocol.ServerTooOld].
const (
	Compatible           protocol.Code = "COMPATIBLE"
	InvalidToken         protocol.Code = "INVALID_TOKEN"
	BuildVersionMismatch protocol.Code = "BUILD_VERSION_MISMATCH"
	ProfileMismatch      protocol.Code = "PROFILE_MISMATCH"
	ModStateMismatch     protocol.Code = "MOD_STATE_MISMATCH"
	ContentHashMismatch  protocol.Code = "CONTENT_HASH_MISMATCH"
)

// Why joining failed or a session ended, beside the codes of package protocol.
const (
	TryAgain        protocol.Code = "TRY_AGAIN" // a joining session does so by itself, for a while
	Draining        protocol.Code = "DRAINING"  // the server is about to stop, and takes nobody new
	RejoinExpired   protocol.Code = "REJOIN_EXPIRED"
	LoadTimedOut    protocol.Code = "LOAD_TIMED_OUT"
	Ended           protocol.Code = "SESSION_ENDED" // by the game, with [Session.End]
	HostLeft        protocol.Code = "HOST_LEFT"
	MigrationFailed protocol.Code = "MIGRATION_FAILED"

	// What a successor says while it is not the host: that it still hears from the host, or else that its turn has not come.
	hostAlive protocol.Code = "HOST_ALIVE"
	notHost   protocol.Code = "NOT_HOST"
)

func refuse(code protocol.Code, format string, args ...any) *protocol.Refusal {
	return &protocol.Refusal{Code: code, Reason: fmt.Sprintf(format, args...)}
}

func is(err error, codes ...protocol.Code) bool {
	return slices.ContainsFunc(codes, func(code protocol.Code) bool { return errors.Is(err, code) })
}

// isLinkLost is when a guest tries to return, and so when a host keeps their place.
func isLinkLost(reason error) bool {
	return is(reason, protocol.ConnectionLost, protocol.TimedOut, protocol.TooSlow)
}
