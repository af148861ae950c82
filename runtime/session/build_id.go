package session

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
)

// Go records no hash of a program's source. The module's version is "(devel)" under go run and outside a repository,
// and the executable's bytes vary with the repository and the platform. So this package hashes the source itself
// whenever it can read the source, and uses the hash as the build's name. These prefixes show which kind of hash a
// build's name holds.
const (
	sourcePrefix     = "source-"
	executablePrefix = "program-"
)

// buildID holds the two names by which one executable can be known.
type buildID struct {
	// name is the Build field of the program's manifest.
	name string
	// stamp is the name that the same executable has on a machine without the source. It is empty unless name is a hash
	// of the source.
	stamp string
}

// matches reports whether two programs are the same build. One program may have its source at hand while the other
// does not, so each program's stamp is also compared with the other program's name.
func (b buildID) matches(other buildID) bool {
	return b.name == other.name || b.hasStamp(other.name) || other.hasStamp(b.name)
}

func (b buildID) hasStamp(stamp string) bool { return b.stamp != "" && b.stamp == stamp }

// stampFor returns the running program's stamp if the manifest's Build is a hash of source. It returns an empty string
// for any other Build, such as one that the game has set by hand.
func stampFor(m Manifest) string {
	if !strings.HasPrefix(m.Build, sourcePrefix) {
		return ""
	}
	return programStamp()
}

// programStamp returns a name for the running program's build, without reading the program's source. The name is the
// module's version if the program was built from a clean checkout, and otherwise a hash of the executable. The result
// is cached, because it never changes and is slow to compute.
var programStamp = sync.OnceValue(func() string {
	version := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	if strings.HasPrefix(version, "v") && !strings.HasSuffix(version, "+dirty") {
		return version
	}
	executable, err := os.Executable()
	if err != nil {
		// A program has no executable file when it runs in a browser, for example.
		return version
	}
	hash := sha256.New()
	folder := os.DirFS(filepath.Dir(executable))
	if err := copyFile(hash, folder, filepath.Base(executable)); err != nil {
		return version
	}
	return fmt.Sprintf("%s%x", executablePrefix, hash.Sum(nil)[:8])
})

// readBuild returns the Build field for the running program's manifest.
func readBuild(info *debug.BuildInfo) string {
	// The stamp is computed even when it is not returned, so that Host and Join find it cached and read no file.
	stamp := programStamp()
	hash, err := hashSource(info)
	if err != nil {
		// The source is missing, or has been edited since the program was built.
		return stamp
	}
	return sourcePrefix + hash
}
