package zone

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// assignment is what a server knows of its zone and its world once the lobby has granted the zone. It never changes.
type assignment struct {
	// number is the zone's index in layout.
	number uint16
	// epoch is a number that identifies this server among the zone's successive servers. A later server has a higher
	// epoch.
	epoch uint64
	// address is where players reach this server.
	address string
	terms   record.Terms
	layout  layout
	// worldStart is the time of tick 0. Every server counts its ticks
	// from worldStart, so that a tick is the same moment in every zone.
	worldStart time.Time
	// key signs and verifies the world's tickets and server tokens.
	key sign.Key
}

func newAssignment(grant *record.Grant, address string) (*assignment, error) {
	key, err := sign.ParseKey(grant.World.Key)
	if err == nil && int(grant.Zone) >= len(grant.Terms.Zones) {
		err = protocol.Malformed
	}
	if err != nil {
		return nil, fmt.Errorf("the lobby's grant: %w", err)
	}
	return &assignment{
		number:     grant.Zone,
		epoch:      grant.Epoch,
		address:    address,
		terms:      grant.Terms,
		layout:     layoutOf(grant.Terms.Zones),
		worldStart: time.Unix(0, grant.World.Start),
		key:        key,
	}, nil
}

// area returns the name and the bounds of the server's own zone.
func (a *assignment) area() Zone { return a.layout[a.number] }

// worldHasZone reports whether a zone number is valid in this world.
func (a *assignment) worldHasZone(number uint16) bool { return int(number) < len(a.layout) }

// leaseTTL returns how long NATS keeps a lease that is not renewed. If NATS is unreachable for longer than that, every
// zone server stops.
func (a *assignment) leaseTTL() time.Duration { return leaseTTL(time.Duration(a.terms.Lease)) }

// tickAt returns the last tick that is due at a time.
func (a *assignment) tickAt(now time.Time) world.Tick {
	elapsed := max(now.Sub(a.worldStart), 0)
	rate := time.Duration(a.terms.TickRate)
	// Whole seconds are converted separately, so that the product cannot overflow.
	return world.Tick(elapsed/time.Second*rate + elapsed%time.Second*rate/time.Second)
}

// timeOf returns the time at which a tick becomes due.
func (a *assignment) timeOf(tick world.Tick) time.Time {
	ticks := time.Duration(tick)
	rate := time.Duration(a.terms.TickRate)
	return a.worldStart.Add(ticks/rate*time.Second + (ticks%rate*time.Second+rate-1)/rate)
}
