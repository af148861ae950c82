package zone

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// applicationLife is how long the lobby treats a spare server as available after that server last asked for a zone.
const applicationLife = time.Second

// granter answers the spare servers that ask for a zone, and gives each zone that has no server to one of them.
type granter struct {
	loop        *updateLoop
	core        hooks.World
	terms       record.Terms
	worldRecord *worldRecord
	numbers     *playerNumbers
	leases      *leaseTable
	// spares maps the ID of each waiting spare to the time of its last application.
	spares map[string]time.Time
}

func (g *granter) forgetSilentSpares() {
	maps.DeleteFunc(g.spares, func(_ string, appliedAt time.Time) bool {
		return g.loop.since(appliedAt) > applicationLife
	})
}

func (g *granter) handleApplication(message []byte) {
	application, err := record.Decode(record.ApplicationCodec, message)
	if err != nil {
		g.loop.report("reading a server's application", err)
		return
	}
	spareID := application.Server
	answer := record.Answer{Sent: application.Sent, Now: g.loop.now.UnixNano(), Refusal: g.mismatch(&application)}
	// An application that an outage has delayed may be from a server that no longer exists.
	isStale := g.loop.since(time.Unix(0, application.Sent)) > applicationLife
	if answer.Refusal != "" || !application.Checked || isStale {
		g.reply(spareID, answer)
		return
	}
	if zone := g.leases.heldBy(spareID); zone != nil {
		// A server writes its epoch in its first renewal. If the lease has no epoch yet, the grant may never have
		// reached the server, so send it again.
		neverRenewed := zone.value.Epoch == 0 && zone.revision != 0
		if neverRenewed && g.worldRecord.isStored() && g.leases.hasOurTerms(zone) {
			g.replyWithGrant(spareID, answer, zone)
		}
		return
	}
	g.spares[spareID] = g.loop.now
	if zone := g.leases.firstVacant(); zone != nil && g.mayGrant() {
		g.leases.assign(zone, &application, func() { g.replyWithGrant(spareID, answer, zone) })
	}
}

func (g *granter) reply(spareID string, answer record.Answer) {
	g.loop.broker.Publish(spareSubject(spareID), encode(record.AnswerCodec, answer))
}

func (g *granter) replyWithGrant(spareID string, answer record.Answer, zone *zoneLease) {
	delete(g.spares, spareID)
	answer.Grant = &record.Grant{
		Zone:  zone.number,
		Epoch: zone.revision,
		World: *g.worldRecord.stored,
		Terms: g.terms,
	}
	g.reply(spareID, answer)
}

// mismatch returns why a server can never be part of this world, or "" if the server fits.
func (g *granter) mismatch(a *record.Application) string {
	if !slices.Equal(a.Build, g.terms.Build) {
		const format = "the lobby runs %s, and this server %s"
		return fmt.Sprintf(format, describeBuild(g.terms.Build), describeBuild(a.Build))
	}
	// A rate of 0 means that the server leaves the rate to the lobby.
	tickRateFits := a.TickRate == 0 || a.TickRate == g.terms.TickRate
	impliedTickRate := int(a.SnapshotRate) * int(g.core.Clock().SnapshotTicks)
	snapshotRateFits := a.SnapshotRate == 0 || impliedTickRate == int(g.terms.TickRate)
	if !tickRateFits || !snapshotRateFits {
		return "this server's TickRate or SnapshotRate is not the lobby's; set them there"
	}
	return ""
}

// mayGrant reports whether the lobby may give out zones. The lobby waits until every server with another build or
// layout has gone, so that such a server never meets a new server. The lobby also waits until its own keys are stored,
// so that a journal without those keys always means that the keys were lost.
func (g *granter) mayGrant() bool {
	for _, zone := range g.leases.zones {
		if !zone.known {
			return false
		}
		if !zone.isVacant() && !g.leases.hasOurTerms(zone) {
			err := fmt.Errorf("the server of %q has another build or layout; stop it", zone.name)
			g.loop.report("giving out zones", err)
			return false
		}
	}
	return g.worldRecord.addressStored && g.numbers.counterStored
}
