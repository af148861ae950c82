package game_test

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/examples/arena/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// duel is a player whose round trip to the server is 200 ms, and an enemy who sits still.
type duel struct {
	*nettest.Net
	t      *testing.T
	server *world.World
	// match is the server's match.
	match  *game.Match
	player *client.Client
	// controls is the command that the player sends on every tick.
	controls game.Controls
	// ship is the player's ship, in the server's world.
	ship world.Entity
	// enemy is the enemy's ship, in the server's world.
	enemy world.Entity
}

func newDuel(t *testing.T, playerPos, enemyPos game.Vec) *duel {
	d := &duel{t: t}
	d.match = game.NewMatch(d.check)
	s, err := server.New(game.Protocol, server.Config{
		Setup:   d.match.Setup,
		OnJoin:  d.match.Join,
		Step:    d.match.Step,
		OnError: d.check,
	})
	d.check(err)
	d.Net = nettest.ForTest(t, s, 1)
	d.server = s.World()
	enemy, err := s.Local("")
	d.check(err)

	d.player, err = client.New(game.Protocol, client.Config{Step: game.NewMatch(d.check).Step, Input: d.input})
	d.check(err)
	for _, w := range []*world.World{d.server, d.player.World()} {
		game.ShotRPC.Handle(w, func(world.Call, game.Shot) {})
		game.KillRPC.Handle(w, func(world.Call, game.Kill) {})
	}
	d.Join(d.player, nettest.Link{Delay: 100 * time.Millisecond})
	d.Advance(time.Second)

	d.ship = game.ShipOf(d.server, d.player.World().Local())
	d.enemy = game.ShipOf(d.server, enemy)
	game.ShipChannel.Get(d.ship).Pos = playerPos
	game.ShipChannel.Get(d.enemy).Pos = enemyPos
	d.Advance(time.Second)
	return d
}

func (d *duel) check(err error) {
	if err != nil {
		d.t.Error(err)
	}
}

func (d *duel) input(w *world.World) {
	for e := range game.ControlsCommand.Each(w) {
		d.check(game.ControlsCommand.Set(e, d.controls))
	}
}

func (d *duel) await(what string, limit time.Duration, done func() bool) {
	d.t.Helper()
	if err := d.Until(limit, done); err != nil {
		d.t.Fatalf("%s: %v", what, err)
	}
}

func rockets(w *world.World) (n int) {
	for range game.RocketChannel.All(w) {
		n++
	}
	return n
}

func TestLasersWreckAShipWhichThenComesBack(t *testing.T) {
	d := newDuel(t, game.Vec{X: -5, Y: 3}, game.Vec{X: 5, Y: 3})
	d.controls.Laser = true
	enemy := game.ShipChannel.Get(d.enemy)
	d.await("the wreck", 4*time.Second, func() bool { return enemy.Wrecked })
	pilot := game.PilotChannel.Get(d.ship)
	score := game.ScoreChannel.Get(d.server.Root())
	if pilot.Kills != 1 || score.Kills[pilot.Team] != 1 {
		t.Errorf("%+v, %+v", pilot, score)
	}

	d.await("the new ship", 4*time.Second, func() bool { return !enemy.Wrecked })
	hull := game.HullChannel.Get(d.enemy)
	spawnX := game.SpawnPoints(1 - pilot.Team)[0].X
	if hull.Points != 100 || enemy.Pos.X != spawnX {
		t.Errorf("it has %d points, at %v", hull.Points, enemy.Pos)
	}
}

func TestLasersPassThroughABurningShip(t *testing.T) {
	d := newDuel(t, game.Vec{X: -5, Y: 3}, game.Vec{X: 5, Y: 3})
	hits := 0
	d.match.OnHit = func(_, _ world.Entity) { hits++ }
	game.HullChannel.Get(d.enemy).Points = 1
	d.controls.Laser = true
	// The first laser sets the enemy burning. The second is fired after the player has seen that, and before the wreck.
	d.Advance(2 * time.Second)
	if hits != 1 {
		t.Errorf("%d lasers hit", hits)
	}
}

func TestAWallStopsLasers(t *testing.T) {
	d := newDuel(t, game.Vec{X: 10}, game.Vec{X: 16})
	d.controls.Laser = true
	d.Advance(2 * time.Second)
	if game.HullChannel.Get(d.enemy).Points != 100 {
		t.Error("the enemy was hit")
	}
}

func TestARocketAppearsAtOnceAndOnlyOnce(t *testing.T) {
	d := newDuel(t, game.Vec{X: -8, Y: 3}, game.Vec{X: 8, Y: 3})
	d.controls.Rocket = true
	d.await("the rocket", 40*time.Millisecond, func() bool { return rockets(d.player.World()) > 0 })
	d.await("its end", 2*time.Second, func() bool { return rockets(d.player.World()) != 1 })
	left := rockets(d.player.World())
	hull := game.HullChannel.Get(d.enemy).Points
	if left != 0 || hull > 35 {
		t.Errorf("%d rockets are left, and the enemy has %d points", left, hull)
	}
}

func TestPushingTheCrateAloneNeedsNoRollback(t *testing.T) {
	d := newDuel(t, game.Vec{X: -3}, game.Vec{Y: 6})
	before := d.player.Stats().Rollbacks
	d.controls.MoveX = 1
	d.Advance(time.Second)
	d.controls.MoveX = 0
	d.Advance(2 * time.Second)
	rollbacks := d.player.Stats().Rollbacks - before
	for _, crate := range game.CrateChannel.All(d.server) {
		if crate.Pos.X < 4 || rollbacks != 0 {
			t.Errorf("the crate is at %v after %d rollbacks", crate.Pos, rollbacks)
		}
	}
}
