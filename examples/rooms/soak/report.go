package soak

import (
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// These are the targets of a soak that lasts a minute or more. A shorter soak needs fewer matches and moves.
const (
	fewestMatches = 100
	fewestMoves   = 10
	// pauseLimit is the time, in milliseconds, that 99 in 100 of the pauses for a move must stay under.
	pauseLimit = 500
)

// Report is what the bots of a soak saw.
type Report struct {
	Seed uint64 `json:"seed"`
	Bots int    `json:"bots"`
	// Seconds is the length of the whole run, which includes the last matches and the final check of the totals.
	Seconds int `json:"seconds"`

	// Matches counts the rooms in which a bot played to the end of the round, within the soak's duration.
	Matches int `json:"matches"`
	// Moved counts the rooms in which a bot was told of a move, and then played on at another server.
	Moved int `json:"moved"`
	// Panics counts the doomed rooms in which a bot was told ROOM_FAILED.
	Panics int `json:"panics"`
	// Kills counts the killed servers on which a bot was told ROOM_LOST.
	Kills int `json:"kills"`
	// DroppedByKill counts the bots that were told so. No server can prevent these drops.
	DroppedByKill int `json:"dropped_by_kill"`
	// Saves counts the saves that were acknowledged to a bot.
	Saves int `json:"saves"`

	// Overfilled counts the rooms that had more players than seats.
	Overfilled int `json:"overfilled"`
	// DroppedByDeploy counts the bots whose match was cut short on a draining server, or after a move.
	DroppedByDeploy int `json:"dropped_by_deploy"`
	// DroppedByOtherRoom counts the bots that were told ROOM_FAILED in a room that was not doomed.
	DroppedByOtherRoom int `json:"dropped_by_other_room"`
	// Unexplained counts the bots whose match was cut short in any other way, or never ended.
	Unexplained int `json:"unexplained"`
	// SavesLost counts the acknowledged saves that were missing later.
	SavesLost int `json:"saves_lost"`
	// Unchecked counts the bots that could not see their total at the end of the soak.
	Unchecked int `json:"unchecked"`
	// IdentityChanged counts the bots whose peer number or entity ID changed during a match.
	IdentityChanged int `json:"identity_changed"`

	// MovePauses counts the samples of the next two figures, which is one for each bot in each move.
	MovePauses int `json:"move_pauses"`
	// MovePauseP50 is the median time from the old server's last update to the new server's first, in milliseconds.
	MovePauseP50 int64 `json:"move_pause_p50_ms"`
	// MovePauseP99 is the 99th percentile of the same time.
	MovePauseP99 int64 `json:"move_pause_p99_ms"`
	// PlayPauseP99 is like MovePauseP99, but lasts until a later update shows that the round's clock is running again.
	PlayPauseP99 int64 `json:"play_pause_p99_ms"`

	// Refusals counts the requests for a room that ended before the bot had played, by code.
	Refusals map[protocol.Code]int `json:"refusals"`
}

// check returns an error for each figure that misses its target in a soak of some duration.
func (r Report) check(duration time.Duration) (err error) {
	share := min(duration.Minutes(), 1)
	atLeast := func(name string, got, want int) {
		if got < want {
			err = errors.Join(err, fmt.Errorf("%s is %d; it must be at least %d", name, got, want))
		}
	}
	atLeast("matches", r.Matches, max(int(fewestMatches*share), 1))
	atLeast("moved", r.Moved, max(int(fewestMoves*share), 1))
	atLeast("panics", r.Panics, 1)
	atLeast("kills", r.Kills, 1)
	atLeast("saves", r.Saves, 1)

	none := func(name string, got int) {
		if got != 0 {
			err = errors.Join(err, fmt.Errorf("%s is %d; it must be 0", name, got))
		}
	}
	none("overfilled", r.Overfilled)
	none("dropped_by_deploy", r.DroppedByDeploy)
	none("dropped_by_other_room", r.DroppedByOtherRoom)
	none("unexplained", r.Unexplained)
	none("saves_lost", r.SavesLost)
	none("unchecked", r.Unchecked)
	none("identity_changed", r.IdentityChanged)

	if r.MovePauseP99 >= pauseLimit {
		err = errors.Join(err, fmt.Errorf("move_pause_p99_ms is %d; it must be under %d", r.MovePauseP99, pauseLimit))
	}
	return err
}
