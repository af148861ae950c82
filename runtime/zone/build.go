package zone

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// A build is the list of a protocol's packages, each with its version and hash. Zones store the build with every
// entity, so that a later minor version of the game can read that entity.

// buildOf returns the build of a protocol.
func buildOf(p *world.Protocol) []record.Package {
	var build []record.Package
	for _, offer := range message.OffersOf(hooks.PackagesOf(p)) {
		build = append(build, record.Package{
			Name:  offer.Name,
			Major: uint16(offer.Version.Major),
			Minor: uint16(offer.Version.Minor),
			Hash:  offer.Hash,
		})
	}
	return build
}

func offersOf(build []record.Package) []message.Offer {
	var offers []message.Offer
	for _, p := range build {
		version := protocol.Version{Major: int(p.Major), Minor: int(p.Minor)}
		offers = append(offers, message.Offer{Name: p.Name, Version: version, Hash: p.Hash})
	}
	return offers
}

// describeBuild returns a build as text for an error message.
func describeBuild(build []record.Package) string { return message.Describe(offersOf(build)) }

// termsOf returns the mapping between another build's channel and RPC numbers and this build's. The other build may
// have older minor versions.
func termsOf(zone *hooks.Zone, build []record.Package) (message.Terms, error) {
	terms, err := zone.TermsFor(offersOf(build))
	if err != nil {
		const format = "%w: its entities were stored by %s, which this build cannot read"
		return message.Terms{}, fmt.Errorf(format, ErrMismatch, describeBuild(build))
	}
	return terms, nil
}
