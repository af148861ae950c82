package embedded

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// NATS drops data that it finds damaged, often without logging anything, and the world would then open with parts
// missing. So Close records the checksum of each of NATS's files, and Start checks the files before NATS reads them.

const (
	checksumsName    = "checksums.json"
	checksumsVersion = 1
	// natsDir is the directory in which NATS keeps its files.
	natsDir = "jetstream"
)

// checksums is the content of the checksums file.
type checksums struct {
	Version int `json:"version"`
	// Files maps the path of each file to the file's CRC-32. A path is relative to the Dir, and uses slashes.
	Files map[string]uint32 `json:"files"`
}

func checksumOf(dir, name string) (uint32, error) {
	file, err := os.OpenInRoot(dir, name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return sum.Sum32(), err
}

// writeChecksums records the checksums of NATS's files. NATS must have shut down.
func writeChecksums(dir string) error {
	all := checksums{Version: checksumsVersion, Files: map[string]uint32{}}
	err := fs.WalkDir(os.DirFS(dir), natsDir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			all.Files[name], err = checksumOf(dir, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	// The file has a temporary name until it is complete, so that a crash cannot leave half of a checksums file.
	path := filepath.Join(dir, checksumsName)
	file, err := os.Create(path + ".new")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(all), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// verifyAndRemoveChecksums checks NATS's files, and then removes the checksums file, because NATS is about to change
// the files. After a crash there is no checksums file, and nothing is checked.
func verifyAndRemoveChecksums(dir string) error {
	path := filepath.Join(dir, checksumsName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := verifyChecksums(dir, text); err != nil {
		const format = "%w; restore the directory from a backup, or remove %s to open whatever NATS can read"
		return fmt.Errorf(format, err, path)
	}
	return os.Remove(path)
}

func verifyChecksums(dir string, text []byte) error {
	var all checksums
	if err := json.Unmarshal(text, &all); err != nil {
		return fmt.Errorf("%s is damaged: %w", checksumsName, err)
	}
	if all.Version != checksumsVersion {
		return fmt.Errorf("%s has version %d, and this build reads %d", checksumsName, all.Version, checksumsVersion)
	}
	for _, name := range slices.Sorted(maps.Keys(all.Files)) {
		sum, err := checksumOf(dir, name)
		if err != nil {
			return err
		}
		if sum != all.Files[name] {
			return fmt.Errorf("%s has changed since the server was closed", filepath.Join(dir, name))
		}
	}
	return nil
}
