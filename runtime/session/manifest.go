package session

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
)

// Manifest describes one copy of a game. The host and a guest compare their manifests, as well as their protocols,
// before they play together.
type Manifest struct {
	// Product names the game, so that a token from a different game is refused.
	Product string
	// Build identifies one build of the game. A guest whose Build differs from the host's cannot take over as the host,
	// and cannot join a session whose profile sets ExactBuild.
	Build string
	// Content is a hash of the content files that all players must share. If the host's Content is empty, the host
	// accepts any content.
	Content string
	// Modded is true if mods are in use.
	Modded bool
	// Mods is the hash that [Manifest.WithMods] computes. If the host is modded and its Mods is empty, the host accepts
	// any mods.
	Mods string `json:",omitzero"`
	// Extra holds any other data that [Game.Compatible] needs to compare. It is copied into the token, so keep it
	// short.
	Extra string `json:",omitzero"`
}

// ReadManifest returns the manifest of the running program. Product is the path of the main module. Content is the hash
// of the content files, or empty if content is nil.
//
// On the machine that built the program, Build is a hash of the module's source. On other machines, Build is the
// version that Go stamped on a clean checkout, or else a hash of the executable. A session recognises one executable as
// the same build on both kinds of machine.
func ReadManifest(content fs.FS) (m Manifest, err error) {
	if info, ok := debug.ReadBuildInfo(); ok {
		m.Product = info.Main.Path
		m.Build = readBuild(info)
	}
	if content != nil {
		m.Content, _, err = hashFiles(content, readWholeFile)
	}
	if err != nil {
		return m, fmt.Errorf("hash the content: %w", err)
	}
	return m, nil
}

// WithMods returns a copy of the manifest that records the hash of a folder of mods. A folder with no files means that
// no mods are in use.
func (m Manifest) WithMods(mods fs.FS) (Manifest, error) {
	if mods == nil {
		return m, errors.New("hash the mods: the file system is nil")
	}
	hash, fileCount, err := hashFiles(mods, readWholeFile)
	if err != nil {
		return m, fmt.Errorf("hash the mods: %w", err)
	}
	m.Modded = fileCount > 0
	m.Mods = ""
	if m.Modded {
		m.Mods = hash
	}
	return m, nil
}

func (m Manifest) hasMods() bool { return m.Modded || m.Mods != "" }
