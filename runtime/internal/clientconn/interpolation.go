package clientconn

import "github.com/netgen-go/netgen/runtime/internal/entity"

// advanceInterpolation moves the interpolation clock on to the present update, and removes the entities whose despawn
// it has reached. With several servers, the clock keeps behind the slowest one.
func (s *Session) advanceInterpolation() {
	w := s.World
	frame := &w.Prediction.Display.Frame
	local := w.Clock.Uptime.Seconds() * float64(w.Clock.TickRate)
	home := s.ServerOf(entity.RootID)

	var slowest *Conn
	target := s.interpolation.Offset
	restart := false
	for c := range s.Joined {
		if c.measureArrival(local) && c == home {
			restart = true
		}
		if offset := c.arrivals.Mean - c.interpolationDelay(); slowest == nil || offset < target {
			slowest = c
			target = offset
		}
	}

	switch {
	case restart && s.hasZones:
		// Never go back, because the other servers' entities would have no samples to be drawn from.
		s.interpolation.Restart(local, max(target, frame.InterpolationTick-local))
	case restart:
		s.interpolation.Restart(local, target)
	default:
		s.interpolation.Advance(local, target)
	}
	frame.InterpolationTick = s.interpolation.Tick()
	if s.earliestDrawn > 0 {
		frame.InterpolationTick = max(frame.InterpolationTick, float64(s.earliestDrawn))
	}
	frame.Time = w.Clock.Uptime
	if slowest != nil {
		s.stats.Delay = s.simulation.ticks.Duration(slowest.arrivals.Mean - s.interpolation.Offset)
	}
	s.Replica.Despawns.RemoveDue(home == nil)
}

// measureArrival records when the server's newest snapshot arrived, unless that snapshot is already recorded. It
// reports whether the interpolation clock should restart, because the snapshot is the first or is very early or late.
// The local argument is the client's uptime in ticks.
func (c *Conn) measureArrival(local float64) (restart bool) {
	w := c.session.World
	tick := w.Clock.TickOf(c.Source.Newest)
	if !c.arrivals.IsNew(tick) {
		return false
	}
	if err := c.rateCheck.Add(tick, local, &w.Clock); err != nil {
		w.Jobs.Post(func() { w.Faults.Report(err) })
	}
	return c.arrivals.Add(tick, local, w.Clock.TickRate)
}

// interpolationDelay returns how many ticks behind this server's snapshots to draw.
func (c *Conn) interpolationDelay() float64 {
	clock := &c.session.World.Clock
	if delay := c.session.Config.Delay; delay > 0 {
		return delay.Seconds() * float64(clock.TickRate)
	}
	return c.arrivals.DefaultDelay(clock.SnapshotTicks)
}
