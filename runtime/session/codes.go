package session

import (
	"errors"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// These codes are results of a [Preflight]. A preflight can also return [protocol.IncompatibleMajor],
// [protocol.ClientTooOld] or [protocol.ServerTooOld].
const (
	// Compatible means that the game can join the session.
	Compatible protocol.Code = "COMPATIBLE"
	// InvalidToken means that the token is damaged, or is an invitation to a different game.
	InvalidToken protocol.Code = "INVALID_TOKEN"
	// BuildVersionMismatch means that the two builds declare different messages, that the profile needs the host's
	// exact build and the guest has another, or that [Game.Compatible] returned an error.
	BuildVersionMismatch protocol.Code = "BUILD_VERSION_MISMATCH"
	// ProfileMismatch means that the player asked for a different profile from the session's.
	ProfileMismatch protocol.Code = "PROFILE_MISMATCH"
	// ModStateMismatch means that the host and the guest have different mods, or that the profile allows no mods.
	ModStateMismatch protocol.Code = "MOD_STATE_MISMATCH"
	// ContentHashMismatch means that the host and the guest have different content files.
	ContentHashMismatch protocol.Code = "CONTENT_HASH_MISMATCH"
)

// These codes say why joining failed or why a session ended. A session also uses the codes of package protocol.
const (
	// TryAgain means that the host cannot answer yet. A joining session retries by itself for 15 seconds.
	TryAgain protocol.Code = "TRY_AGAIN"
	// Draining means that the host takes no new players, usually because the server is about to stop.
	Draining protocol.Code = "DRAINING"
	// RejoinExpired means that the host has given up the player's place.
	RejoinExpired protocol.Code = "REJOIN_EXPIRED"
	// LoadTimedOut means that the player took longer than [Options.LoadTimeout] to load a scene.
	LoadTimedOut protocol.Code = "LOAD_TIMED_OUT"
	// Ended means that the host called [Session.End].
	Ended protocol.Code = "SESSION_ENDED"
	// HostLeft means that the listen host left the session.
	HostLeft protocol.Code = "HOST_LEFT"
	// MigrationFailed means that the host was lost and no successor took over within [Options.RejoinWindow].
	MigrationFailed protocol.Code = "MIGRATION_FAILED"
)

// A machine answers with one of these codes when it redirects a guest who is searching for the host.
const (
	// hostAlive means that the answering machine is the host, or still hears from the host.
	hostAlive protocol.Code = "HOST_ALIVE"
	// notHost means that the answering machine has lost the host too, and has not taken over.
	notHost protocol.Code = "NOT_HOST"
)

func refuse(code protocol.Code, format string, args ...any) *protocol.Refusal {
	return &protocol.Refusal{Code: code, Reason: fmt.Sprintf(format, args...)}
}

// hasCode reports whether err carries any of the codes.
func hasCode(err error, codes ...protocol.Code) bool {
	return slices.ContainsFunc(codes, func(code protocol.Code) bool { return errors.Is(err, code) })
}

// isLinkLost reports whether a connection ended because of the network, and not because either end chose to end it.
// After such an end, the guest tries to rejoin and the host keeps the guest's place.
func isLinkLost(reason error) bool {
	return hasCode(reason, protocol.ConnectionLost, protocol.TimedOut, protocol.TooSlow)
}
