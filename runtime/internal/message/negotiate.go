package message

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// Negotiate returns the minor version that a client has of each of the server's packages. If the two builds cannot
// play together, it returns a refusal that names the package and is fit to show to a player.
// The map gives, by package name, the oldest version that the server accepts.
func Negotiate(packages []protocol.Package, oldest map[string]protocol.Version, offers []Offer) ([]int, error) {
	var minors []int
	unmatched := slices.Clone(offers)
	for _, pkg := range packages {
		at, err := matchOffer(pkg, oldest[pkg.Name], unmatched)
		if err != nil {
			return nil, err
		}
		minors = append(minors, min(unmatched[at].Version.Minor, pkg.Version().Minor))
		unmatched = slices.Delete(unmatched, at, at+1)
	}
	if len(unmatched) > 0 {
		name := unmatched[0].Name
		return nil, refusal(protocol.LayoutMismatch, "the client has package %s and the server does not", name)
	}
	return minors, nil
}

// matchOffer returns the index of the first offer that fits a package. Several packages may share a name,
// so an offer with the right name and the wrong contents is an error only if no later offer fits.
func matchOffer(pkg protocol.Package, oldest protocol.Version, offers []Offer) (int, error) {
	var firstErr error
	for i, offer := range offers {
		if offer.Name != pkg.Name {
			continue
		}
		err := checkOffer(pkg, oldest, offer)
		if err == nil {
			return i, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	if firstErr != nil {
		return 0, firstErr
	}
	return 0, refusal(protocol.LayoutMismatch, "the server has package %s and the client does not", pkg.Name)
}

// checkOffer returns nil if a client with an offer can use the server's package of the same name.
func checkOffer(pkg protocol.Package, oldest protocol.Version, offer Offer) error {
	ours, theirs := pkg.Version(), offer.Version
	versions := fmt.Sprintf("(%s: yours is %v, and the server's %v)", pkg.Name, theirs, ours)
	// A package with no lock has major version 0, and one layout.
	locked := ours.Major > 0 && theirs.Major > 0
	switch {
	case !locked:
		// A client that was built before the first `netgen lock` counts as minor version 0, if its hash matches.
		isServed := theirs.Minor == ours.Minor || theirs.Minor == 0 && oldest.Minor == 0
		if isServed && offer.Hash == pkg.Hashes[theirs.Minor] {
			return nil
		}
	case theirs.Major < ours.Major:
		return refusal(protocol.IncompatibleMajor,
			"this server runs a newer edition of the game; update yours to join %s", versions)
	case theirs.Major > ours.Major:
		return refusal(protocol.IncompatibleMajor,
			"this server runs an older edition of the game; choose another server %s", versions)
	case theirs.Minor > ours.Minor:
		return refusal(protocol.ServerTooOld,
			"this server is out of date; choose another, or ask its host to update it %s", versions)
	case theirs.Minor < min(oldest.Minor, ours.Minor): // oldest may be meant for another package of this name
		return refusal(protocol.ClientTooOld,
			"your game is out of date; update it to %v or later to join %s", oldest, versions)
	case offer.Hash == pkg.Hashes[theirs.Minor]:
		return nil
	}
	return refusal(protocol.LayoutMismatch, "package %s differs between the client and the server; they must be built "+
		"from the same declarations, unless `netgen lock` was run for the earlier build", pkg.Name)
}
