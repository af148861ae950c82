package golden

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/golden/internal/rally"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// stepRallyServer is the server's Step. Apart from playing the game, it moves one cone and stops predicting another.
func stepRallyServer(t *testing.T, w *world.World) {
	bot, _ := rally.CarChannel.OwnedBy(w, world.Server)
	must(t, rally.Steer(w, bot))
	must(t, rally.Step(w))
	firstCone, cone := rally.ConeChannel.OwnedBy(w, world.Server)
	switch w.Tick() {
	case 70:
		cone.Y = 7
		firstCone.Teleport()
	case 100:
		must(t, firstCone.PredictForAll(false))
	}
}

// noteRestored records the exact values that a client has rolled back to, if they differ from the last such values.
func noteRestored[T any](tr *transcript, w *world.World, channel *world.Channel[T]) {
	for e, v := range channel.Simulated(w) {
		key := e.String() + channel.Name()
		if text := asJSON(tr.t, v); text != tr.lastValues[key] {
			tr.lastValues[key] = text
			tr.note(`"tick":%d,"entity":%d,"channel":%q,"restored":%s`, w.Tick(), e.ID(), channel.Name(), text)
		}
	}
}

// TestRallyVector records a client that predicts its own car, a relayed car and some cones. For a while, all that
// it sends is lost.
func TestRallyVector(t *testing.T) {
	_, model := checked(t, "internal/rally")
	compareLayout(t, "vectors/rally.json", model)

	report := func(err error) { t.Error(err) }
	s, err := server.New(rally.Protocol, server.Config{
		Setup:   rally.Setup,
		OnJoin:  rally.Join,
		Step:    func(w *world.World) { stepRallyServer(t, w) },
		OnError: report,
	})
	must(t, err)
	network := nettest.New(s, 1)
	link := nettest.Link{Delay: 30 * time.Millisecond, Loss: 0.1}
	tr := &transcript{Conn: network.Dial(link), t: t, lastValues: map[string]string{}}
	c, err := client.New(rally.Protocol, client.Config{
		Input: func(w *world.World) {
			for car := range rally.WheelCommand.Each(w) {
				must(t, rally.Steer(w, car))
			}
		},
		Step: func(w *world.World) { must(t, rally.Step(w)) },
		OnRestore: func(w *world.World) {
			noteRestored(tr, w, rally.CarChannel)
			noteRestored(tr, w, rally.ConeChannel)
		},
		OnError: report,
	})
	must(t, err)
	c.Connect(tr)

	const frames, frameTime = 130, 20 * time.Millisecond
	isCut := false
	network.Intercept(func(p *nettest.Packet) bool { return !isCut || !p.ToServer })
	for frame := range frames {
		tr.ms = int64(frame) * frameTime.Milliseconds()
		isCut = frame >= 70 && frame < 85
		if frame == 50 {
			car, flag := rally.FlagChannel.OwnedBy(c.World(), c.World().Local())
			flag.X = 100
			car.Teleport()
		}
		c.Update(network.Now())
		network.Advance(frameTime)
	}
	if stats := s.Stats(); stats.LateCommands == 0 || stats.Peers[0].CorrectionField == "" {
		t.Errorf("the match was too calm to show much: %+v", stats)
	}
	compare(t, "vectors/rally.jsonl", tr.lines.Bytes())
}
