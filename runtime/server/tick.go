package server

import (
	"context"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// Run listens, and ticks in real time until ctx is done. It then closes the server.
// While it runs, the world belongs to its goroutine. From any other goroutine, use [world.World.Post].
func (s *Server) Run(ctx context.Context, listeners ...transport.Listener) error {
	if s.closed() {
		return ErrClosed
	}
	if slices.Contains(listeners, nil) {
		return errNilListener
	}
	for _, l := range listeners {
		s.Listen(l)
	}

	timer := time.NewTimer(0)
	defer timer.Stop()
	for !s.closed() {
		s.world.Access.Parked.Store(true)
		select {
		case <-ctx.Done():
		case <-timer.C:
		}
		s.world.Access.Parked.Store(false)
		if ctx.Err() != nil {
			return s.Close()
		}
		next := s.Update(time.Now())
		timer.Reset(time.Until(next))
	}
	return nil
}

// Update runs the ticks that are due by now, and returns when the next one is due. The first call runs one tick.
// Use it in place of [Server.Run] if the game has a loop of its own.
// If now is earlier than in the last call, as when a clock has been set back, no time has passed.
func (s *Server) Update(now time.Time) (next time.Time) {
	clock := &s.world.Clock
	if skipped := s.schedule.advance(now, clock); skipped > 0 {
		totals := &s.connections.group.Totals
		totals.MissedTicks += skipped
		clock.Stalled = clock.Duration(world.Tick(totals.MissedTicks))
	}
	for s.schedule.takeDueTick(clock) {
		s.Tick()
	}
	s.world.Prediction.Display.SetHostFrame(s.schedule.alpha(clock))
	return s.schedule.next(clock)
}

// Tick runs exactly one tick: it reads what clients have sent, runs Step and, if a snapshot is due, sends it.
// A game that has a fixed step of its own calls Tick after each step, and sets TickRate to match.
func (s *Server) Tick() {
	if s.closed() || s.ticking {
		return
	}
	s.ticking = true
	defer func() { s.ticking = false }()
	w := s.world

	s.beginTick()

	s.connections.accept()
	s.connections.receive()
	w.RPC.PumpToServer()
	s.connections.removeEnded()

	s.step()
	s.connections.removeEnded()

	if w.Clock.Tick%w.Clock.SnapshotTicks == 0 {
		s.replicator.Snapshot()
		w.Prediction.Display.SampleGuestWrites()
		w.Entities.Notify()
		w.RPC.PumpToLocalPlayer()
	}

	s.endTick()
}

// beginTick moves the clock on, and delivers the timeouts and the results of slow work that are due.
func (s *Server) beginTick() {
	w := s.world
	totals := &s.connections.group.Totals
	totals.Ticks++
	w.Clock.Tick++
	w.Prediction.Display.AdvanceHostFrame()
	w.SetUptime(w.Clock.Duration(world.Tick(totals.Ticks)))
	w.Prediction.Spawns.BeginTick()
	s.replicator.BeginTick()
}

// step makes this tick's commands current, and runs the game's Input and Step.
func (s *Server) step() {
	w := s.world
	w.Commands.Advance()
	if w.Loop.Paused {
		return
	}
	if s.config.Input != nil && w.Roster.Local != 0 {
		w.Loop.Phase = core.TakingInput
		w.Faults.Protect("Input", func() { s.config.Input(s.World()) })
	}
	if s.config.Step != nil {
		w.Prediction.Display.SaveBeforeStep()
		w.Loop.Phase = core.Stepping
		w.Faults.Protect("Step", func() { s.config.Step(s.World()) })
		w.Prediction.Display.SaveAfterStep()
	}
	w.Loop.Phase = core.BetweenSteps
}

func (s *Server) endTick() {
	s.meters.endTick()
	s.world.Faults.Flush()
	s.world.Entities.Recycle()
	s.replicator.EndTick()
	// If a callback closed the server during this tick, the rest of closing has waited until now.
	if s.closed() {
		s.finishClosing()
	}
}
