package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/netgen-go/netgen/examples/rooms/game"
	"github.com/netgen-go/netgen/internal/nodetest"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// checkScript compares the TypeScript step with a recording of the Go one, to the last bit.
const checkScript = `
import { readFileSync } from "node:fs";
import { Protocol } from "./net/index.ts";
import { checkStep } from "./net/runtime/check/index.ts";
import { step } from "./step.ts";

checkStep(Protocol, step, readFileSync("steps.jsonl", "utf8"), { exact: true });
`

func TestTheTypeScriptStepDoesWhatTheGoOneDoes(t *testing.T) {
	nodetest.Require(t)
	dir := t.TempDir()
	// The recording is written when the subtest ends.
	t.Run("record", func(t *testing.T) { recordEveryMove(t, filepath.Join(dir, "steps.jsonl")) })
	nodetest.GenerateClient(t, filepath.Join(dir, "net"), "./game")
	for _, name := range []string{"step.ts", "package.json"} {
		must(t, os.WriteFile(filepath.Join(dir, name), readFile(t, "ts", name), 0o600))
	}
	nodetest.Run(t, dir, "node", "--input-type=module", "--eval", checkScript)
}

// recordEveryMove records a player who holds the stick in each of its positions, for long enough to cross the field.
func recordEveryMove(t *testing.T, path string) {
	const (
		positions    = 9
		holdSeconds  = 5
		ticksPerHold = holdSeconds * game.TickRate
	)
	s, err := server.New(game.Protocol, server.Config{
		TickRate: game.TickRate,
		Setup:    func(w *world.World) error { return game.Setup(w, positions*ticksPerHold) },
		OnJoin:   func(w *world.World, player world.Peer) error { return game.Join(w, player, 0) },
		Step:     game.Step,
	})
	must(t, err)
	c, err := client.New(game.Protocol, client.Config{Step: game.Step, Input: func(w *world.World) {
		position := int8(w.Tick() / ticksPerHold % positions)
		for e := range game.StickCommand.Each(w) {
			must(t, game.StickCommand.Set(e, game.Stick{X: position%3 - 1, Y: position/3 - 1}))
		}
	}})
	must(t, err)

	nettest.RecordSteps(t, c, path)
	network := nettest.New(s, 1)
	network.Join(c, nettest.Link{Delay: 50 * time.Millisecond})
	network.Advance(positions * holdSeconds * time.Second)
}
