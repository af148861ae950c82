package rules

import (
	"errors"
	"time"

	"github.com/netgen-go/netgen/runtime/world"
)

// These errors say why the shot or interaction that a player claims to have made is impossible.
var (
	ErrTooOften = errors.New("faster than it can be fired")
	ErrTooFast  = errors.New("from further than anyone can move")
	ErrTooFar   = errors.New("beyond its range")
)

// Limits describes the most that an honest player can do.
type Limits struct {
	// Interval is the shortest time between two shots.
	Interval time.Duration
	// Range is how far a shot reaches.
	Range float32
	// Speed is the fastest that two things can move apart, in distance per second.
	Speed float32
	// Leap is the longest single jump that a player can make, in addition to moving at Speed.
	Leap float32
	// Latency is how far a player's view may lag behind the server. Shots that were fired up to this long apart may
	// reach the server at the same moment.
	Latency time.Duration
	// Strikes is how many impossible claims a player makes before they should be kicked.
	Strikes int
}

// Claim describes a shot or an interaction that a player says they made.
type Claim struct {
	// Drift is the distance from the player's position on the server to the position that the player claims.
	Drift float32
	// Reach is the distance from the player's claimed position to the target.
	Reach float32
}

// Conduct is the server's record of one player's claims. A claim is a shot or an interaction that the player says they
// made. The zero Conduct is ready to use.
type Conduct struct {
	// cooldownEnds is the tick at which the player could fire again, if the accepted shots had been evenly spaced.
	cooldownEnds world.Tick
	// strikes counts the player's impossible claims.
	strikes int
}

// Judge checks a claim against the limits. The error says why the claim is impossible, and is nil for a possible claim.
// Each impossible claim is a strike, and kick is true if this claim brings the player to [Limits.Strikes] or beyond.
func (c *Conduct) Judge(w *world.World, limits Limits, claim Claim) (kick bool, err error) {
	if c == nil || w == nil {
		return false, errors.New("rules: Judge needs a Conduct and a world")
	}
	ticks := func(d time.Duration) world.Tick { return world.Tick(float32(d.Seconds())/w.Delta() + 0.5) }
	// slack is how far things can have moved during the time by which the player's view lags.
	slack := limits.Speed * float32(limits.Latency.Seconds())
	cooldownEnds := max(c.cooldownEnds, w.Tick()) + ticks(limits.Interval)

	// The distance checks are written as negations so that a distance of NaN fails them.
	switch {
	case cooldownEnds > w.Tick()+ticks(limits.Interval+limits.Latency):
		err = ErrTooOften
	case !(claim.Drift <= slack+limits.Leap):
		err = ErrTooFast
	case !(claim.Reach <= limits.Range+slack):
		err = ErrTooFar
	default:
		c.cooldownEnds = cooldownEnds
		return false, nil
	}
	c.strikes++
	return c.strikes >= limits.Strikes, err
}
