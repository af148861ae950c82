package rules

import (
	"errors"
	"time"

	"github.com/netgen-go/netgen/runtime/world"
)

// What can be impossible about a claim.
var (
	ErrTooOften = errors.New("faster than it can be fired")
	ErrTooFast  = errors.New("from further than anyone can move")
	ErrTooFar   = errors.New("beyond its range")
)

// Limits is what an honest player can do.
type Limits struct {
	// Interval is the time between two shots, and Range how far one reaches.
	Interval time.Duration
	Range    float32
	// Speed is the fastest that two things move apart, each second, and Leap any one jump on top of that.
	Speed, Leap float32
	// Latency is how far behind the server their view may be. That much of their shots may arrive bunched.
	Latency time.Duration
	// Strikes is how many impossible claims should get them kicked.
	Strikes int
}

// Claim is a shot or an interaction, as distances.
type Claim struct {
	// Drift is from where the server has the player to where they say that they stood, and Reach from there to the target.
	Drift, Reach float32
}

// Conduct is what a server remembers of one player's claims. The zero Conduct has seen none.
type Conduct struct {
	cooledAt world.Tick
	strikes  int
}

// Judge returns what is impossible about a claim, if anything is, and whether the player has now used up their strikes.
func (c *Conduct) Judge(w *world.World, limits Limits, claim Claim) (kick bool, err error) {
	ticks := func(d time.Duration) world.Tick { return world.Tick(float32(d.Seconds())/w.Delta() + 0.5) }
	slack, cooledAt := limits.Speed*float32(limits.Latency.Seconds()), max(c.cooledAt, w.Tick())+ticks(limits.Interval)
	// The comparisons are so that NaN fails.
	switch {
	case cooledAt > w.Tick()+ticks(limits.Interval+limits.Latency):
		err = ErrTooOften
	case !(claim.Drift <= slack+limits.Leap):
		err = ErrTooFast
	case !(claim.Reach <= limits.Range+slack):
		err = ErrTooFar
	default:
		c.cooledAt = cooledAt
		return false, nil
	}
	c.strikes++
	return c.strikes >= limits.Strikes, err
}
