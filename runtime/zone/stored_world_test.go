package zone_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	v0 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v0"
	v2 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v2"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
)

// loadStoredWorld returns a world whose NATS holds the files of a directory in golden. The directory zones has two
// zones of a game's first version, as a crash left them. The directory zones2 has the same world in format 2,
// after one more second of play. These files stand for what users have stored, so they are never written again.
// change may alter a record, or return nil to lose the record.
func loadStoredWorld(t *testing.T, dir string, change func(name string, data []byte) []byte) *simulation {
	sim := newSimulation(t, 1, 2)
	files, _ := filepath.Glob("../../golden/" + dir + "/*")
	conn := sim.nats.Connect()
	last := map[string]uint64{}
	// An epoch is a revision in NATS. Use up some revisions, so that new epochs are above the epochs in the files.
	for i := range 100 {
		conn.Put(fmt.Sprint("filler", i), nil, 0, 0, func(uint64, error) {})
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		sim.check(err)
		data = change(filepath.Base(file), data)
		if data == nil {
			continue
		}
		// The name of a journal entry's file is the zone's number, a hyphen and the entry's position.
		if log, _, isEntry := strings.Cut(filepath.Base(file), "-"); isEntry {
			conn.Append(log, data, last[log], func(revision uint64, err error) {
				sim.check(err)
				last[log] = revision
			})
		} else {
			conn.Put(log, data, 0, 0, func(_ uint64, err error) { sim.check(err) })
		}
		sim.Advance(time.Second)
		conn.Poll()
	}
	return sim
}

func unchanged(_ string, data []byte) []byte { return data }

func TestStoredZonesOpenWholeInALaterBuild(t *testing.T) {
	// Entity 2 has to be handed off again. For the directory zones, that happens
	// during this test, which has no Pack, so the entity arrives with nothing packed.
	for dir, packedFor2 := range map[string]string{"zones": `""`, "zones2": `"2"`} {
		t.Run(dir, func(t *testing.T) { openInALaterBuild(t, dir, packedFor2) })
	}
}

func openInALaterBuild(t *testing.T, dir, packedFor2 string) {
	sim := loadStoredWorld(t, dir, unchanged)
	packed := map[world.ID]string{}
	var warned []int32
	sim.protocol = v2.Protocol
	sim.configure = func(_ *node, c *zone.Config) {
		c.Unpack = func(e world.Entity, data []byte) error {
			packed[e.ID()] = string(data)
			return nil
		}
		followWarnings := func(w *world.World) error {
			onWarn := func(_ world.Entity, e v2.Warn) { warned = append(warned, e.Level) }
			return world.NewLog(v2.WarnRPC, v2.WarnRPC).Follow(w, func(world.Entity, v2.Warn) {}, onWarn)
		}
		position := v2.BodyChannel.Position(func(b *v2.Body) (x, y float32) { return b.X, 0 })
		c.Game = server.Config{
			OnError:  sim.report,
			Setup:    followWarnings,
			Interest: server.Interest{Radius: sight, Positions: []world.Position{position}},
		}
	}
	sim.start(0).Advance(10 * time.Second)
	var got []string
	for _, z := range sim.zones {
		for e, body := range v2.BodyChannel.All(sim.serverOf(z.Name).world()) {
			line := fmt.Sprintf("%s: %v of %d at %v, %d, %q", z.Name, e, e.Owner(), body.X, body.Secret, packed[e.ID()])
			if look := v2.LookChannel.Get(e); look != nil {
				ownerName := sim.serverOf(z.Name).world().NameOf(e.Owner())
				line += fmt.Sprintf(", %s, %s, walks: %v", look.Name, ownerName, v2.WalkCommand.Previous(e) != nil)
			}
			got = append(got, line)
		}
	}
	expect(t, "entities", got, []string{
		`z0: entity 5 of 0 at 10.123, 4, "5"`,                    // It is in the checkpoint.
		`z0: entity 6 of 1 at 20, 5, "6", Hat, Ada, walks: true`, // Its owner joined after the checkpoint.
		`z1: entity 2 of 0 at 150, 1, ` + packedFor2,             // Its first hand-off was cancelled.
		`z1: entity 3 of 0 at 150, 2, "3"`,                       // It was handed off after the checkpoint.
		`z1: entity 4 of 0 at 160, 3, "4"`,                       // Its hand-off had only begun.
	})
	expect(t, "the root's log", warned, []int32{7, 7})
	sim.expectNoReports()
}

func TestStoredZonesOfAnotherGameAreRefusedAndKept(t *testing.T) {
	sim := loadStoredWorld(t, "zones", unchanged)
	sim.startLobby()
	n := sim.addNode()
	sim.Advance(time.Second)
	expectError(t, n.err, zone.ErrMismatch, "stored by game 1.0.0")

	sim.lobbyMachine.Crash()
	sim.protocol = v0.Protocol
	sim.configure = asFirstVersion
	sim.start(0).awaitIn("z0", 5)
}

// asFirstVersion configures a server for the game that wrote the stored world.
func asFirstVersion(_ *node, c *zone.Config) {
	position := v0.BodyChannel.Position(func(b *v0.Body) (x, y float32) { return b.X, 0 })
	c.Game = server.Config{Interest: server.Interest{Radius: sight, Positions: []world.Position{position}}}
}
