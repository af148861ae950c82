package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/netgen-go/netgen/internal/conformance/matches/game"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// maxProps is the most entities that the referee keeps, besides the heroes and their darts.
const maxProps = 10

// referee is the server's game. It changes the world at random. Many of its changes are refused, such as a parent that
// would make a cycle, and it ignores those errors.
type referee struct {
	dice  dice
	w     *world.World
	props []world.Entity
	// hiddenUntil holds the tick until which each entity is hidden from each player.
	hiddenUntil map[sighting]world.Tick
	// restsUntil holds the tick until which each prop stands still.
	restsUntil map[world.ID]world.Tick
}

type sighting struct {
	viewer world.Peer
	entity world.ID
}

func newServer(d dice) (*server.Server, error) {
	r := &referee{dice: d, hiddenUntil: map[sighting]world.Tick{}, restsUntil: map[world.ID]world.Tick{}}
	rates := pick(d, [2]int{60, 20}, [2]int{60, 20}, [2]int{30, 30}, [2]int{50, 10})
	return server.New(game.Protocol, server.Config{
		TickRate:     rates[0],
		SnapshotRate: rates[1],
		// The ticks soon pass the point at which their low 16 bits wrap.
		StartTick:     pick[world.Tick](d, 0, 65_400, 1<<32-300),
		Workers:       1,
		Setup:         r.setUp,
		OnJoin:        r.join,
		Step:          r.step,
		Relevance:     r.isRelevant,
		AllowTransfer: r.allowTransfer,
		OnError:       func(error) {},
	})
}

func (r *referee) setUp(w *world.World) error {
	r.w = w
	game.SayRPC.Handle(w, func(world.Call, game.Say) {})
	game.PingRPC.Handle(w, func(world.Call, game.Ping) {})
	game.AskRPC.HandleAsync(w, func(_ world.Call, ask game.Ask, reply world.Reply[game.Answer]) {
		if ask.N < 0 {
			reply.Fail(world.Refuse("no"))
		} else if ask.N > 0 {
			_ = reply.Send(game.Answer(ask))
		}
	})
	game.CountRPC.Handle(w, func(_ world.Call, count game.Count, replies world.Replies[game.Answer]) {
		for n := range count.N {
			_ = replies.Send(game.Answer{N: n})
		}
		replies.Close()
	})
	for range maxProps / 2 {
		r.spawnProp()
	}
	if r.dice.oneIn(8) {
		r.spawnManyCrates()
	}
	return game.TokenChannel.Guard(w, func(_ world.Peer, _ world.Entity, _, next *game.Token) error {
		if next.X > 24 {
			return world.Refuse("out of bounds")
		}
		next.X = max(next.X, -24)
		return nil
	})
}

// spawnManyCrates makes the predicted state too large for one datagram.
func (r *referee) spawnManyCrates() {
	for i := range 150 {
		crate, _ := r.w.Spawn(world.Server, game.DartChannel.With(game.Dart{X: float32(i) / 3, Life: -1}))
		_ = crate.PredictForAll(true)
	}
}

func (r *referee) join(w *world.World, player world.Peer) error {
	hero, err := w.Spawn(player, game.HeroChannel.With(game.Hero{Fuel: 100}), game.PadCommand.Attach())
	token := game.TokenChannel.With(game.Token{})
	prop, propErr := w.Spawn(player, token, game.LoadoutChannel.With(game.Loadout{Name: "first"}))
	r.props = append(r.props, prop)
	return errors.Join(err, propErr, hero.PredictForAll(r.dice.oneIn(2)))
}

func (r *referee) isRelevant(viewer world.Peer, e world.Entity) bool {
	return r.w.Tick() >= r.hiddenUntil[sighting{viewer, e.ID()}]
}

func (r *referee) allowTransfer(world.Peer, world.Entity) error {
	if r.dice.oneIn(3) {
		return world.Refuse("not now")
	}
	return nil
}

func (r *referee) step(w *world.World) {
	game.Step(w)
	r.props = slices.DeleteFunc(r.props, func(e world.Entity) bool { return !e.Alive() })
	for _, prop := range r.props {
		if w.Tick() >= r.restsUntil[prop.ID()] {
			r.move(prop)
		}
	}
	if len(r.props) < maxProps && r.dice.oneIn(30) {
		r.spawnProp()
	}
	if len(r.props) > 0 && r.dice.oneIn(4) {
		r.changeProp(pick(r.dice, r.props...))
	}
	if heroes := entitiesWith(w, game.HeroChannel); len(heroes) > 0 && r.dice.oneIn(40) {
		r.changeHero(pick(r.dice, heroes...))
	}
}

func (r *referee) randomPeer() world.Peer {
	return pick(r.dice, append(slices.Collect(r.w.Peers()), world.Server)...)
}

func (r *referee) spawnProp() {
	d := r.dice
	all := []world.Part{
		game.PoseChannel.With(game.Pose{Rot: [4]float32{3: 1}}),
		game.DriftChannel.With(game.Drift{}),
		game.SeatChannel.With(game.Seat{}),
		game.TokenChannel.With(game.Token{X: 1}),
		game.BoardChannel.With(game.Board{Code: d.number()}),
		game.SignChannel.With(game.Sign{Text: r.newText()}),
		game.BadgeChannel.With(game.Badge{Text: r.newText()}),
		game.ScoreChannel.With(game.Score{Secret: d.Uint64()}),
		game.BagChannel.With(r.newBag()),
	}
	parts := slices.DeleteFunc(all, func(world.Part) bool { return !d.oneIn(3) })
	prop, _ := world.NewPrefab(pick(d, "Barrel", "lift"), parts...).Spawn(r.w, r.randomPeer())
	if d.oneIn(6) {
		prop, _ = r.w.Spawn(world.Server, game.DartChannel.With(game.Dart{Life: -1}))
		_ = prop.PredictForAll(true)
	}
	r.props = append(r.props, prop)
}

// newText returns at most 8 bytes, which may end in the middle of a character.
func (r *referee) newText() string { return "aéé€"[:r.dice.IntN(8)] + pick(r.dice, "", "z") }

func (r *referee) newBag() game.Bag {
	bag := game.Bag{Stock: map[uint16]int32{}, Notes: "mine"}
	for i := range pick(r.dice, 0, 3, 60, 200) {
		bag.Items = append(bag.Items, r.dice.number())
		bag.Stock[uint16(i)] = r.dice.number()
		bag.Diary += "día "
	}
	return bag
}

// move keeps a prop's smoothed values moving.
func (r *referee) move(prop world.Entity) {
	angle := float64(r.w.Tick()%100_000)/40 + float64(prop.ID())
	sin, cos := float32(math.Sin(angle)), float32(math.Cos(angle))
	if pose := game.PoseChannel.Get(prop); pose != nil {
		pose.Pos = game.Vec{X: 10 * sin, Y: pose.Pos.Y + 0.05}
		pose.Yaw = float32(math.Mod(angle*100, 360))
		pose.Rot = [4]float32{0, 0.6 * sin, 0.8 * sin, cos}
		pose.Frame++
		pose.Zoom = cos
		pose.Heat = sin
	}
	if drift := game.DriftChannel.Get(prop); drift != nil {
		drift.X += 0.1
	}
	if seat := game.SeatChannel.Get(prop); seat != nil {
		seat.X = cos
	}
	if score := game.ScoreChannel.Get(prop); score != nil && r.dice.oneIn(5) {
		score.Points += int64(r.dice.number()) << r.dice.IntN(50)
	}
}

func (r *referee) changeProp(prop world.Entity) {
	d := r.dice
	soon := r.w.Tick() + world.Tick(d.IntN(90))
	subject := pick(d, prop, r.w.Root())
	pick(d,
		func() { r.restsUntil[prop.ID()] = soon },
		func() { r.hiddenUntil[sighting{r.randomPeer(), prop.ID()}] = soon },
		func() { _ = prop.SetOwner(r.randomPeer()) },
		func() { _ = prop.SetParent(pick(d, append(entitiesWith(r.w, game.HeroChannel), r.props...)...)) },
		func() { _ = prop.SetParent(world.Entity{}) },
		func() { _ = prop.Despawn() },
		prop.Teleport,
		func() { _ = game.ScoreChannel.Set(prop, game.Score{Secret: d.Uint64(), Target: prop.ID()}) },
		func() { _ = game.ScoreChannel.Remove(prop) },
		func() { r.overwrite(prop) },
		func() { r.overwrite(prop) },
		r.editBags,
		func() { _ = game.TellRPC.SendAbout(subject, game.Tell{N: d.number()}) },
		func() { game.QuizRPC.CallPeer(r.w, r.randomPeer(), game.Quiz{N: d.number()}) },
		func() {
			game.SurveyRPC.CallPeer(r.w, r.randomPeer(), game.Survey{N: d.Int32N(4)}, func(game.Answer) {})
		},
		func() { _ = game.Digs.Append(subject, game.Dig{N: d.number()}) },
		func() { _ = game.Digs.Compact(subject, game.Terrain{N: d.number()}) },
	)()
}

// overwrite changes those of a prop's values that a client may have written or predicted.
func (r *referee) overwrite(prop world.Entity) {
	x := float32(r.dice.number()) / 16
	if token := game.TokenChannel.Get(prop); token != nil {
		token.X = x
	}
	if board := game.BoardChannel.Get(prop); board != nil {
		board.X = x
	}
	if crate := game.DartChannel.Get(prop); crate != nil {
		crate.X = x
	}
	if loadout := game.LoadoutChannel.Get(prop); loadout != nil {
		loadout.Name = "issued"
	}
	if sign := game.SignChannel.Get(prop); sign != nil {
		sign.Text = r.newText()
	}
}

func (r *referee) editBags() {
	d := r.dice
	for _, bag := range game.BagChannel.All(r.w) {
		at := d.IntN(len(bag.Items) + 1)
		pick(d,
			func() { bag.Items = slices.Insert(bag.Items, at, d.number()) },
			func() { bag.Items = slices.Delete(bag.Items, at, min(at+2, len(bag.Items))) },
			func() { bag.Stock[uint16(d.IntN(220))] = d.number() },
			func() { delete(bag.Stock, uint16(at)) },
			func() { bag.Diary += fmt.Sprint(d.number()) },
			func() { bag.Notes = fmt.Sprint(d.number()) },
		)()
	}
}

// changeHero does to a hero what its player cannot predict.
func (r *referee) changeHero(e world.Entity) {
	hero := game.HeroChannel.Get(e)
	pick(r.dice,
		func() { hero.X += float32(r.dice.number()) / 100 },
		func() { hero.Fuel = r.dice.number() },
		func() { hero.Speed = 9 },
		e.Teleport,
		func() { _ = e.PredictForAll(r.dice.oneIn(2)) },
		func() { _ = e.SetParent(pick(r.dice, append(slices.Clone(r.props), world.Entity{})...)) },
		func() { _ = e.SetOwner(r.randomPeer()) },
		r.interfereWithDarts,
	)()
}

// interfereWithDarts makes the predicted end of each dart wrong.
func (r *referee) interfereWithDarts() {
	for _, dart := range game.DartChannel.All(r.w) {
		if dart.Life > 0 {
			dart.Life = pick[int16](r.dice, 1, 40)
		}
	}
}
