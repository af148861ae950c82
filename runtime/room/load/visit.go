package load

import (
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/room"
)

// sampleEvery is how often a bot adds its round trip and its counts to the tally.
const sampleEvery = 250 * time.Millisecond

// visit measures one client, from its request until it leaves.
type visit struct {
	tally  *tally
	frames *frameClock
	// client is nil if the request could not be made.
	client  *room.Client
	askedAt time.Time
	// joinedAt is when the bot first played. It is zero until then.
	joinedAt time.Time
	roomID   string

	// isPlaying is true if the bot was playing in its latest frame.
	isPlaying bool
	// playedAt is the time of the latest frame in which the bot was playing.
	playedAt time.Time
	// moves is the client's count of moves when play last began or resumed.
	moves int

	// sampledAt is the time of the latest sample, or of the start of play if that is later.
	sampledAt time.Time
	// sampled holds the client's counts at sampledAt. A client starts its counts again with each connection.
	sampled client.Stats
	// ticks is nil unless this bot is the one that counts its room's ticks.
	ticks *tickCounter
}

func (v *visit) hasPlayed() bool { return !v.joinedAt.IsZero() }

// observe looks at the client after an update.
func (v *visit) observe(now time.Time) {
	if v.isPlaying && (!v.client.Playing() || v.client.Moves() != v.moves) {
		v.stopPlaying()
	}
	if !v.isPlaying && v.client.Playing() {
		v.startPlaying(now)
	}
	if v.isPlaying {
		v.playedAt = now
	}
	if v.ticks != nil {
		v.countTicks(now)
	}
	if now.Sub(v.sampledAt) >= sampleEvery {
		v.sample(now)
	}
}

func (v *visit) startPlaying(now time.Time) {
	switch {
	case !v.hasPlayed():
		v.joinedAt = now
		v.roomID = v.client.Room().ID
		v.tally.record(&v.tally.joins, now.Sub(v.askedAt))
	case v.client.Moves() != v.moves:
		v.tally.record(&v.tally.moves, now.Sub(v.playedAt))
	default:
		v.tally.record(&v.tally.reconnections, now.Sub(v.playedAt))
	}
	v.isPlaying = true
	v.moves = v.client.Moves()
	v.sampledAt = now
	v.sampled = v.client.Session().Client().Stats()
	v.tally.playing.Add(1)
	v.offerToCountTicks()
}

// stopPlaying hands the counting of ticks to another bot. A pause therefore never looks like missed ticks.
func (v *visit) stopPlaying() {
	v.isPlaying = false
	v.tally.playing.Add(-1)
	if v.ticks != nil {
		v.ticks = nil
		v.tally.releaseRoom(v.roomID)
	}
}

func (v *visit) offerToCountTicks() {
	if v.ticks == nil && v.tally.claimRoom(v.roomID) {
		clock := hooks.Of(v.client.World()).Clock()
		// A bot sees the server's clock only in snapshots, and only once in each frame.
		precision := clock.Duration(clock.SnapshotTicks) + v.frames.period
		v.ticks = &tickCounter{rate: clock.TickRate, precision: precision, newest: clock.Tick}
	}
}

func (v *visit) countTicks(now time.Time) {
	if step, isNew := v.ticks.observe(now, v.client.World().Tick()); isNew {
		v.tally.addTicks(step)
	}
}

func (v *visit) sample(now time.Time) {
	v.tally.addFrames(v.frames.take())
	if v.isPlaying {
		stats := v.client.Session().Client().Stats()
		v.tally.addTraffic(&v.sampled, &stats, now.Sub(v.sampledAt))
		v.sampled = stats
		v.offerToCountTicks()
	}
	v.sampledAt = now
}

// end records why the visit has ended. The reason is nil if the run ended first.
func (v *visit) end(reason error) {
	v.tally.addFrames(v.frames.take())
	v.tally.noteEnd(reason, v.hasPlayed(), v.isPlaying)
	if v.isPlaying {
		v.stopPlaying()
	}
}
