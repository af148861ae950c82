package clientconn

import (
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/predict"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// simulation runs a client's ticks. In each tick it takes the player's input, and steps the predicted entities.
type simulation struct {
	session    *Session
	world      *core.World
	ticks      predict.TickClock
	reconciler *predict.Reconciler
	// lastTick is the last tick that was run. If the clock is at another tick, the clock has jumped.
	lastTick protocol.Tick
	// lastInput is the newest tick whose input has been taken since the clock last jumped, or zero.
	lastInput protocol.Tick
	// restarts counts the times that the clock has jumped back.
	restarts uint8
}

func (sim *simulation) start(s *Session) {
	sim.session = s
	sim.world = s.World
	sim.ticks.InputDelay = s.Config.InputDelay
	s.World.Prediction.Display.InputDelay = s.Config.InputDelay
	sim.reconciler = predict.NewReconciler(s.World.Prediction, s.World.Commands, &sim.ticks, sim)
}

// describe returns what a datagram whose commands end with the given tick says about the client's ticks.
func (sim *simulation) describe(tick protocol.Tick) message.Simulation {
	described := message.Simulation{Tick: tick, Restarts: sim.restarts, Predicts: message.PredictsAll}
	if sim.session.Config.Step == nil {
		described.Predicts = message.PredictsNothing
	} else if sim.world.Prediction.Policy.OwnOnly {
		described.Predicts = message.PredictsOwn
	}
	return described
}

// run corrects any wrong prediction, and runs the ticks that are due. It returns the number of those ticks.
func (sim *simulation) run() int {
	s := sim.session
	due := sim.ticks.Advance(sim.world.Clock.Uptime)
	if sim.ticks.Tick != sim.lastTick {
		sim.bridgeJump()
	}
	sim.reconcile()
	for range due {
		if !s.IsOpen() {
			return 0
		}
		sim.ticks.Step()
		if sim.ticks.Synced {
			sim.runNewTick()
		}
	}
	if !s.IsOpen() {
		return 0
	}
	sim.lastTick = sim.ticks.Tick
	frame := &sim.world.Prediction.Display.Frame
	frame.Tick = sim.ticks.Simulated()
	frame.Alpha = sim.ticks.Alpha()

	// After a hitch, the server's newest state can be for one of the ticks that have only just run.
	sim.reconcile()
	if !s.IsOpen() {
		return 0
	}
	if due > 0 {
		s.Replica.Writes.Sweep()
	}
	return due
}

// reconcile compares the prediction with each server's newest state, unless that has been done already.
func (sim *simulation) reconcile() {
	s := sim.session
	if s.Config.Step == nil || !sim.ticks.Synced {
		return
	}
	for c := range s.Joined {
		if err := sim.reconciler.Reconcile(&c.predicted, c.Source.Predicted.Newest()); err != nil {
			s.countMalformed(err)
		}
	}
}

// bridgeJump carries the player's commands across a jump of the clock, so that no button is pressed twice.
func (sim *simulation) bridgeJump() {
	w := sim.world
	tick := sim.ticks.Tick
	isBack := tick < sim.lastTick
	sim.stepDelayed(isBack)
	if isBack {
		sim.restarts++
		w.Prediction.Spawns.DestroyAfter(tick + limits.CommandWindow)
		for _, c := range sim.session.Conns {
			c.sender.heardUpTo = min(c.sender.heardUpTo, tick)
		}
	}
	for cell := range w.Commands.Controlled {
		input := w.Commands.Input(cell)
		if isBack {
			input.ForgetStored() // the server has these commands, and would run their presses again
		}
		input.PutRepeat(tick, sim.lag())
	}
}

// stepDelayed steps the ticks that the input delay was holding back when the clock jumped, and that would otherwise be
// skipped. The client would not see the presses in them.
func (sim *simulation) stepDelayed(jumpedBack bool) {
	last := sim.lastInput
	sim.lastInput = 0
	first := last - min(sim.ticks.InputDelay, last) + 1
	if !jumpedBack {
		last = min(last, sim.ticks.Simulated())
	}
	tickBefore := sim.world.Clock.Tick
	for tick := first; tick <= last && sim.session.IsOpen(); tick++ {
		sim.Step(tick)
	}
	sim.world.Clock.Tick = tickBefore
}

// lag returns the [message.Command.Lag] of a command that is made now.
func (sim *simulation) lag() uint16 {
	ticks := float64(sim.ticks.Tick) - sim.world.Prediction.Display.Frame.InterpolationTick
	return uint16(min(max(ticks*message.LagUnits+0.5, 0), message.MaxLag))
}

// runNewTick takes the player's input for the tick that has just begun, stores it, and steps the next tick.
func (sim *simulation) runNewTick() {
	w := sim.world
	tick := sim.ticks.Tick
	tickBefore := w.Clock.Tick
	w.Clock.Tick = tick
	// An overdue tick keeps the previous command, as it has on the server. What the player pressed during the hitch
	// then goes in a tick that is still on time, and both ends see the press on the same tick.
	if input := sim.session.Config.Input; input != nil && !sim.ticks.IsOverdue() {
		w.Faults.Protect("Input", input)
	}

	for cell := range w.Commands.Controlled {
		input := w.Commands.Input(cell)
		input.Put(tick, message.Command{Lanes: input.Intent, Lag: sim.lag()})
	}
	sim.lastInput = tick
	sim.Step(sim.ticks.Simulated())
	w.Clock.Tick = tickBefore
}

// Step implements [predict.Game]. It runs the game's Step for one tick, on the commands that were stored for it.
func (sim *simulation) Step(tick protocol.Tick) bool {
	if sim.session.replaced {
		return false
	}
	w := sim.world
	w.Clock.Tick = tick
	for cell := range w.Commands.Controlled {
		w.Commands.Input(cell).Recall(tick)
	}
	if step := sim.session.Config.Step; step != nil && !w.Loop.Paused {
		w.Prediction.Spawns.BeginTick()
		w.Loop.Phase = core.Stepping
		w.Taps.Stepping()
		w.Faults.Protect("Step", step)
		w.Taps.Stepped()
		w.Loop.Phase = core.BetweenSteps
		w.Prediction.Spawns.EndTick()
	}
	sim.reconciler.SaveTick(tick)
	return true
}

// Restored implements [predict.Game].
func (sim *simulation) Restored() {
	if onRestore := sim.session.Config.OnRestore; onRestore != nil {
		sim.world.Faults.Protect("OnRestore", onRestore)
	}
}

// observe adjusts the tick clock to a server's report.
func (sim *simulation) observe(report predict.Report) {
	if roundTrip, known := sim.ticks.RoundTrip(report); known {
		stats := &sim.session.stats
		stats.Cushion = sim.ticks.Duration(float64(report.Lead))
		stats.RoundTrip = status.SmoothRoundTrip(stats.RoundTrip, roundTrip)
	}
	sim.ticks.Observe(report)
}
