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

// Conflict returns the code with which a server that has these versions would refuse a client. It returns "" if the
// server may well serve the client. Only the handshake can tell for sure, because it also knows the layouts' hashes and
// the oldest version that is served.
func (v Versions) Conflict(client Versions) (code protocol.Code) {
	for name, theirs := range client {
		ours, isLocked := v[name]
		switch {
		case !isLocked:
		case ours[0] != theirs[0]:
			return protocol.IncompatibleMajor
		case ours[1] < theirs[1]:
			code = protocol.ServerTooOld
		}
	}
	return code
}
