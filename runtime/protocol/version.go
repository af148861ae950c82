package protocol

import "fmt"

// Version is a package's protocol version. It is zero until the package is locked.
type Version struct {
	Major, Minor int
}

func (v Version) String() string {
	if v == (Version{}) {
		return "unlocked"
	}
	return fmt.Sprintf("%d.%d.0", v.Major, v.Minor)
}

// Package identifies one Go package's declarations in the handshake.
type Package struct {
	// Name is the package's name and not its path, so that moving it breaks nobody.
	Name  string
	Major int
	// Hashes has the hash of the layout at each minor version, the current one last.
	Hashes []uint64
}

// Version returns the package's current version.
func (p *Package) Version() Version { return Version{Major: p.Major, Minor: len(p.Hashes) - 1} }
