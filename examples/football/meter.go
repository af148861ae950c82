package main

import (
	"math"
	"time"

	"github.com/netgen-go/netgen/examples/football/game"
	"github.com/netgen-go/netgen/runtime/world"
)

// samples holds the measurements from which the [figures] are worked out.
type samples struct {
	// ticks counts the ticks that the clients ran for the first time.
	ticks int
	// ballPredicted counts those ticks on which the ball was predicted.
	ballPredicted int
	// carsPredicted counts those ticks on which every car was predicted.
	carsPredicted int
	// ownCorrections holds a distance for each rollback that moved a client's own car.
	ownCorrections []float64
	// drawnJumps holds a distance for each body in each frame.
	drawnJumps []float64
}

// meter measures one client.
type meter struct {
	samples *samples
	// drawn holds each body as it was drawn in the last frame.
	drawn map[world.Entity]game.Body
	// drawnAt is the time of the last frame.
	drawnAt time.Time
	// kickedOff says that the client has predicted a kick-off since the last frame.
	kickedOff bool
}

func newMeter(s *samples) *meter {
	return &meter{samples: s, drawn: map[world.Entity]game.Body{}}
}

// noteTick counts what is being predicted. Call it from Step.
func (m *meter) noteTick(w *world.World) {
	if w.IsReplaying() {
		return
	}
	m.samples.ticks++
	cars := 0
	for e := range game.BodyChannel.Simulated(w) {
		if game.IsBall(e) {
			m.samples.ballPredicted++
		} else {
			cars++
		}
	}
	if cars == game.Seats {
		m.samples.carsPredicted++
	}
	if score := game.ScoreChannel.Get(w.Root()); score != nil && score.KickOff == w.Tick() {
		m.kickedOff = true
	}
}

// noteCorrection records how far a rollback moved the present position of the client's own car.
func (m *meter) noteCorrection(w *world.World, c world.Correction) {
	if c.Entity.Owner() == w.Local() && c.Channel == game.BodyChannel.Name() && c.Size > 0 {
		m.samples.ownCorrections = append(m.samples.ownCorrections, c.Size)
	}
}

// noteFrame compares each body as it is drawn now with the same body in the last frame.
func (m *meter) noteFrame(w *world.World, now time.Time) {
	for e := range game.BodyChannel.All(w) {
		body := game.BodyChannel.View(e)
		if body == nil {
			continue
		}
		if before, wasDrawn := m.drawn[e]; wasDrawn && !m.kickedOff {
			m.samples.drawnJumps = append(m.samples.drawnJumps, drawnJump(before, *body, now.Sub(m.drawnAt)))
		}
		m.drawn[e] = *body
	}
	m.drawnAt = now
	m.kickedOff = false
}

// drawnJump returns how far a body is drawn from where its velocity would have taken it in one frame. That velocity
// is the mean of the two drawn velocities. A real bounce therefore counts too, since it changes the velocity at once.
// View does not fade the velocities, so the whole of a fading correction counts as unexplained.
func drawnJump(before, after game.Body, frame time.Duration) float64 {
	x := float64(after.X-before.X) - float64(before.VX+after.VX)/2*frame.Seconds()
	y := float64(after.Y-before.Y) - float64(before.VY+after.VY)/2*frame.Seconds()
	return math.Hypot(x, y)
}
