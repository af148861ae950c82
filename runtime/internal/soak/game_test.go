package soak

import (
	"errors"
	"slices"

	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/world"
)

const maxThings = 40

func digs() *world.Log[Terrain, Dig] { return world.NewLog(TerrainRPC, DigRPC) }

func (r *run) setup(w *world.World) error {
	r.world = w
	SayRPC.Handle(w, func(call world.Call, say Say) {
		if p := r.playerOf(call.From); p != nil {
			if p.saidRun++; say.N != p.saidRun {
				r.failf("message %d from peer %d ran as number %d", say.N, call.From, p.saidRun)
			}
		}
	})
	AskRPC.Handle(w, func(_ world.Call, ask Ask) (Answer, error) { return Answer(ask), nil })
	return errors.Join(
		HandChannel.ShowIf(w, func(peer world.Peer, e world.Entity) bool { return r.handed[sight{peer, e.ID()}] }),
		digs().Follow(w, func(world.Entity, Terrain) {}, func(_ world.Entity, dig Dig) { r.dug = 31*r.dug + dig.Depth }),
	)
}

func (r *run) onJoin(_ *world.World, peer world.Peer) error {
	r.spawn(peer, BodyChannel.With(r.body()))
	return nil
}

func (r *run) body() Body { return Body{Pos: Vec{X: side * r.Float32(), Y: side * r.Float32()}} }

func (r *run) anyOwner() world.Peer {
	return pick(r, append(slices.Collect(r.world.Peers()), world.Server, world.Server)...)
}

func (r *run) spawn(owner world.Peer, parts ...world.Part) {
	e, err := r.world.Spawn(owner, parts...)
	r.check(err)
	for range r.IntN(5) {
		r.setChannel(e)
	}
	if r.things, r.moving[e] = append(r.things, e), r.IntN(3) > 0; r.IntN(2) == 0 {
		r.check(e.Keep())
	}
}

// setChannel gives an entity a new value of some channel, which it may not have had.
func (r *run) setChannel(e world.Entity) {
	n := r.Int32N(1000)
	r.check(pick(r,
		func() error { return BodyChannel.Set(e, r.body()) },
		func() error { return ScoreChannel.Set(e, Score{Points: int64(n), Secret: r.Uint64()}) },
		func() error {
			return BagChannel.Set(e, Bag{Items: make([]int32, pick(r, 1, n)), Coins: n, Notes: string('a' + n%26)})
		},
		func() error { return HandChannel.Set(e, Hand{Cards: []uint8{uint8(n), uint8(n >> 8)}}) },
		func() error { return ClockChannel.Set(e, Clock{Tick: uint32(n)}) },
		func() error { return UrgentChannel.Set(e, Urgent{Noise: [4]uint32{r.Uint32()}}) },
		func() error { return RunnerChannel.Set(e, Runner{X: float32(n)}) },
		func() error { return TokenChannel.Set(e, Token{X: float32(n)}) },
		func() error { return BoardChannel.Set(e, Board{Mark: n, Code: r.Int32()}) },
	)())
}

func (r *run) step(w *world.World) {
	if !r.calm {
		r.things = slices.DeleteFunc(r.things, func(e world.Entity) bool { return !e.Alive() })
		r.move()
		for range 4 {
			if r.perSecond(10) {
				r.change()
			}
		}
	}
	if int(w.Tick())%(r.config.TickRate/r.config.SnapshotRate) == 0 {
		r.oracle.record(r)
	}
}

func (r *run) move() {
	for _, e := range r.things {
		if !r.moving[e] {
			continue
		}
		if body := BodyChannel.Get(e); body != nil {
			body.Yaw += 20 * r.Float32()
			body.Pos.X = min(max(body.Pos.X+float32(int(e.ID()+world.ID(r.world.Tick()/100))%3-1)*r.Float32(), 0), side)
		}
		if score := ScoreChannel.Get(e); score != nil && e.ID()%2 == 0 {
			score.Secret++
		}
	}
}

func (r *run) change() {
	if len(r.things) == 0 || len(r.things) < maxThings && r.IntN(5) == 0 {
		r.spawn(r.anyOwner(), BodyChannel.With(r.body()))
		return
	}
	e := pick(r, r.things...)
	seen := sight{r.anyOwner(), e.ID()}
	if !e.Alive() {
		return
	}
	pick(r,
		func() { r.setChannel(e) },
		func() { r.setChannel(e) },
		func() { r.check(e.Despawn()) },
		func() { r.check(e.SetOwner(r.anyOwner())) },
		func() {
			r.check(pick(r, BodyChannel.Remove, ScoreChannel.Remove, BagChannel.Remove, TokenChannel.Remove, BoardChannel.Remove)(e))
		},
		func() { r.moving[e] = !r.moving[e] },
		func() { r.hidden[seen] = !r.hidden[seen] },
		func() { r.handed[seen] = !r.handed[seen] },
		func() { r.check(e.PredictForAll(r.IntN(2) == 0)) },
		e.Teleport,
		r.tell,
		func() { r.check(digs().Append(r.world.Root(), Dig{Depth: r.Uint32()})) },
		func() { r.check(digs().Compact(r.world.Root(), Terrain{Sum: r.dug})) },
	)()
}

// tell spawns an entity that is never hidden, and sends each player the next message, which names it.
func (r *run) tell() {
	e, err := r.world.Spawn(world.Server, BadgeChannel.With(Badge{}))
	r.check(err)
	for peer := range r.world.Peers() {
		if p := r.playerOf(peer); p != nil {
			p.told++
			r.check(TellRPC.Send(r.world, Tell{N: p.told, Text: e.String()}, peer))
		}
	}
}
