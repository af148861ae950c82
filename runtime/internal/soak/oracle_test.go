package soak

import (
	"math"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// scanLag is how many snapshots spatial interest may take to notice that an entity has gone too far.
const scanLag = 4

// oracle knows every value that the server has held, and who was allowed to see it. It works
// from the game's own rules and values, and shares nothing with replication but the quantiser.
type oracle struct {
	probes []probe
	token  *channelProbe[Token, Token]
	board  *channelProbe[Board, Board]

	snapshots int
	eyes      map[world.Peer][]Vec
	nearAt    map[sight]int
}

type probe interface {
	record(r *run, sees func(world.Peer, world.Entity) bool)
	inspect(r *run, p *player)
}

// channelProbe holds values as keys of type K. The server stands for "anybody" in allowed.
type channelProbe[T any, K comparable] struct {
	channel *world.Channel[T]
	codec   wire.Codec[T]
	key     func(v *T, owner bool) K
	allowed map[allowance[K]]bool
}

type allowance[K comparable] struct {
	sight
	value K
}

func newProbe[T any, K comparable](o *oracle, channel *world.Channel[T], codec wire.Codec[T], key func(*T, bool) K) *channelProbe[T, K] {
	p := &channelProbe[T, K]{channel, codec, key, map[allowance[K]]bool{}}
	o.probes = append(o.probes, p)
	return p
}

func whole[T any](v *T, _ bool) T { return *v }

func ifOwner[T any](owner bool, v T) (seen T) {
	if owner {
		return v
	}
	return seen
}

type bagKey struct {
	items int
	coins int32
	notes string
}

func newOracle() oracle {
	o := oracle{eyes: map[world.Peer][]Vec{}, nearAt: map[sight]int{}}
	newProbe(&o, BodyChannel, BodyCodec, whole)
	newProbe(&o, UrgentChannel, UrgentCodec, whole)
	newProbe(&o, ClockChannel, ClockCodec, whole)
	newProbe(&o, RunnerChannel, RunnerCodec, whole)
	newProbe(&o, HandChannel, HandCodec, func(v *Hand, _ bool) string { return string(v.Cards) })
	newProbe(&o, ScoreChannel, ScoreCodec, func(v *Score, owner bool) Score { return Score{Points: v.Points, Secret: ifOwner(owner, v.Secret)} })
	newProbe(&o, BagChannel, BagCodec, func(v *Bag, owner bool) bagKey { return bagKey{len(v.Items), v.Coins, ifOwner(owner, v.Notes)} })
	o.token = newProbe(&o, TokenChannel, TokenCodec, whole)
	o.board = newProbe(&o, BoardChannel, BoardCodec, func(v *Board, owner bool) Board { return Board{Mark: v.Mark, Code: ifOwner(owner, v.Code)} })
	return o
}

// record notes what the snapshot that is about to be taken may tell each player.
func (o *oracle) record(r *run) {
	o.snapshots++
	for peer := range r.world.Peers() {
		o.look(r, peer)
	}
	for _, p := range o.probes {
		p.record(r, func(peer world.Peer, e world.Entity) bool {
			s := sight{peer, e.ID()}
			near := r.config.Interest.Radius == 0 || BodyChannel.Get(e) == nil || o.nearAt[s] > 0 && o.snapshots-o.nearAt[s] < scanLag
			return e.Owner() == peer || near && !(r.config.Relevance != nil && r.hidden[s])
		})
	}
}

func (o *oracle) look(r *run, peer world.Peer) {
	var eyes []Vec
	for e, body := range BodyChannel.All(r.world) {
		if e.Owner() == peer {
			eyes = append(eyes, body.Pos)
		}
	}
	if eyes != nil {
		o.eyes[peer] = eyes
	}
	for e, body := range BodyChannel.All(r.world) {
		for _, eye := range o.eyes[peer] {
			if math.Hypot(float64(eye.X-body.Pos.X), float64(eye.Y-body.Pos.Y)) <= radius+margin+0.1 {
				o.nearAt[sight{peer, e.ID()}] = o.snapshots
			}
		}
	}
}

func (o *oracle) inspect(r *run, p *player) {
	if p.State() == client.Connected {
		for _, probe := range o.probes {
			probe.inspect(r, p)
		}
	}
}

func (c *channelProbe[T, K]) record(r *run, sees func(world.Peer, world.Entity) bool) {
	policy := c.channel.Policy()
	for e, live := range c.channel.All(r.world) {
		v := *live
		r.check(c.codec.Quantize(&v))
		c.allow(world.Server, e, c.key(&v, true))
		c.allow(world.Server, e, c.key(&v, false))
		for peer := range r.world.Peers() {
			if sees(peer, e) && (!policy.Filtered || r.handed[sight{peer, e.ID()}]) {
				c.allow(peer, e, c.key(&v, e.Owner() == peer))
			}
		}
	}
}

func (c *channelProbe[T, K]) allow(peer world.Peer, e world.Entity, value K) {
	c.allowed[allowance[K]{sight{peer, e.ID()}, value}] = true
}

// inspect checks the first and the fourth invariant.
func (c *channelProbe[T, K]) inspect(r *run, p *player) {
	for e := range c.channel.All(p.World()) {
		v, _ := c.channel.Latest(e)
		switch value := c.key(&v, true); {
		case c.allowed[allowance[K]{sight{p.peer(), e.ID()}, value}]:
		case !c.allowed[allowance[K]{sight{world.Server, e.ID()}, value}]:
			r.failf("peer %d has %s %+v of %v, which the server never held", p.peer(), c.channel.Name(), value, e)
		case c.channel.Policy().Interval == 0: // or else it is from a while before the player could see it
			r.failf("peer %d has %s %+v of %v, which was hidden from it", p.peer(), c.channel.Name(), value, e)
		}
	}
}
