package soak

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/world"
)

func (r *run) randomMagic() edges.Magic {
	n := r.random.Int32()
	return pick[edges.Magic](r, nil, edges.Bolt{Power: n}, &edges.Ward{Rune: edges.Seal(n)})
}

func (r *run) randomItems() []int32 {
	items := make([]int32, r.random.IntN(4))
	for i := range items {
		items[i] = r.random.Int32()
	}
	return items
}

func (r *run) setWand(e world.Entity) error {
	return edges.WandChannel.Set(e, edges.Wand{Ready: r.randomMagic(), Hidden: r.randomMagic()})
}

func (r *run) setSatchel(e world.Entity) error {
	satchel := edges.Satchel{
		Label:  fmt.Sprint(r.random.IntN(10_000)),
		Items:  r.randomItems(),
		Stash:  r.randomItems(),
		Weight: edges.Seal(r.random.Int32()),
		Code:   edges.Seal(r.random.Int32()),
	}
	return errors.Join(edges.SatchelChannel.Set(e, satchel), e.PredictForAll(r.oneIn(2)))
}

// wandKey is the key function of the Wand channel.
func wandKey(v *edges.Wand, owner bool) string {
	return fmt.Sprintf("%#v %#v", v.Ready, ifOwner(owner, v.Hidden))
}

// satchelKey is the key function of the Satchel channel.
func satchelKey(v *edges.Satchel, owner bool) string {
	seen := *v
	seen.Stash = ifOwner(owner, v.Stash)
	seen.Code = ifOwner(owner, v.Code)
	return fmt.Sprintf("%#v", seen)
}

// checkSatchels fails the match if a player predicts or draws a hidden field of a Satchel that they do not own.
func (r *run) checkSatchels(p *player) {
	for e, live := range edges.SatchelChannel.All(p.World()) {
		for _, v := range []*edges.Satchel{live, edges.SatchelChannel.View(e)} {
			if v != nil && e.Owner() != p.peer() && satchelKey(v, true) != satchelKey(v, false) {
				r.failf("peer %d has %+v of %v, and the owner is %d", p.peer(), *v, e, e.Owner())
			}
		}
	}
}
