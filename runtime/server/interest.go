package server

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/interest"
	"github.com/netgen-go/netgen/runtime/world"
)

// Interest tells each player only of what is near them, and tells them less often of what is further off.
// An entity that has none of the Positions is near everyone. See also [world.World.Focus].
type Interest struct {
	// Positions come from [world.Channel.Position]. If there are none, spatial interest is off.
	Positions []world.Position
	// Radius is how near an entity must come to be seen.
	Radius float32
	// Margin is how much further than Radius an entity must go to be forgotten. The default is a tenth of Radius.
	Margin float32
	// Full is the distance within which changes are sent in every snapshot. The default is a third of Radius.
	Full float32
	// Half is the distance within which changes are sent in every second snapshot. Beyond it they are sent in every
	// fourth. The default is halfway from Full to Radius.
	Half float32
}

// maxRadius keeps the square of any distance that matters finite.
const maxRadius = 1e15

// complete fills in the defaults, and checks the distances. The tests are written so that a NaN fails them.
func (in *Interest) complete() error {
	in.Margin = cmp.Or(in.Margin, in.Radius/10)
	in.Full = cmp.Or(in.Full, min(in.Radius/3, cmp.Or(in.Half, in.Radius)))
	in.Half = cmp.Or(in.Half, max(in.Full, (in.Full+in.Radius)/2))
	switch {
	case len(in.Positions) == 0 && in.Radius == 0:
		return nil
	case len(in.Positions) == 0:
		return errors.New("the Interest has a Radius and no Positions")
	case !(in.Radius > 0 && in.Radius <= maxRadius):
		return fmt.Errorf("the Interest's Radius is %v; it must be above 0 and at most %v", in.Radius, maxRadius)
	case !(in.Margin > 0 && in.Margin <= in.Radius):
		return fmt.Errorf("the Interest's Margin is %v; it must be above 0 and at most the Radius, %v",
			in.Margin, in.Radius)
	case !(in.Full > 0 && in.Full <= in.Half):
		return fmt.Errorf("the Interest's Full is %v; it must be above 0 and at most Half, %v", in.Full, in.Half)
	default:
		return nil
	}
}

// apply turns spatial interest on in a world, if there are any Positions.
func (in *Interest) apply(w *core.World) error {
	if len(in.Positions) == 0 {
		return nil
	}
	for i, position := range in.Positions {
		if err := w.UsePosition(core.Position(position)); err != nil {
			return fmt.Errorf("the channel of Interest.Positions[%d]: %w", i, err)
		}
	}
	distances := interest.Distances{Radius: in.Radius, Margin: in.Margin, Full: in.Full, Half: in.Half}
	w.Visibility.Space = interest.NewSpace(distances)
	return nil
}
