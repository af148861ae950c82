package session

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"
)

// Manifest is what two builds compare before they play together, beside their protocols.
type Manifest struct {
	// Product names the game, so that another's token is not taken for its own.
	Product string
	Build   string
	// Content is a hash of the files that must match. A host that has none accepts any.
	Content string
	Modded  bool
}

// ReadManifest returns the running program's module and version, and the hash of the content unless that is nil.
func ReadManifest(content fs.FS) (m Manifest, err error) {
	if info, ok := debug.ReadBuildInfo(); ok {
		m.Product, m.Build = info.Main.Path, info.Main.Version
	}
	if content != nil {
		m.Content, err = hashFiles(content)
	}
	return m, err
}

// hashFiles depends on each file's path and bytes, and on nothing else.
func hashFiles(content fs.FS) (string, error) {
	whole := sha256.New()
	err := fs.WalkDir(content, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := content.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }() // it was only read
		one := sha256.New()
		_, err = io.Copy(one, file)
		fmt.Fprintf(whole, "%x %q\n", one.Sum(nil), path)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("hash the content: %w", err)
	}
	return fmt.Sprintf("%x", whole.Sum(nil)[:16]), nil
}
