package protocol

import "fmt"

// Version is a package's protocol version. It is zero until netgen lock has recorded a release of the package.
type Version struct {
	// Major rises with each change that is incompatible with older builds.
	Major int
	// Minor rises when channels, RPCs or fields are added.
	Minor int
}

func (v Version) String() string {
	if v == (Version{}) {
		return "unlocked"
	}
	return fmt.Sprintf("%d.%d.0", v.Major, v.Minor)
}

// Package identifies one Go package's declarations in the handshake.
type Package struct {
	// Name is the package's name. Its import path is not used, so that moving the package breaks no client.
	Name string
	// Major is the major version, or 0 if the package has no lock.
	Major int
	// Hashes holds the layout hash of each minor version, indexed by minor version. The last is the current hash.
	Hashes []uint64
}

// Version returns the package's current version.
func (p *Package) Version() Version { return Version{Major: p.Major, Minor: len(p.Hashes) - 1} }
