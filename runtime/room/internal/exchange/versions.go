package exchange

import "github.com/netgen-go/netgen/runtime/protocol"

// maxVersions is the most packages whose versions a request may have.
const maxVersions = 256

// Versions holds the major and the minor version of each locked package of a build, by name.
type Versions map[string][2]int

// VersionsOf returns the versions of some packages.
func VersionsOf(packages []protocol.Package) Versions {
	versions := Versions{}
	for _, p := range packages {
		if version := p.Version(); version.Major > 0 {
			versions[p.Name] = [2]int{version.Major, version.Minor}
		}
	}
	return versions
}

// MayServe reports whether a server with these versions could serve a client. Only the handshake can tell for sure.
func (v Versions) MayServe(client Versions) bool {
	for name, theirs := range client {
		ours, isLocked := v[name]
		if isLocked && (ours[0] != theirs[0] || ours[1] < theirs[1]) {
			return false
		}
	}
	return true
}
