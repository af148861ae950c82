package main

import (
	"bytes"
	"errors"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/netgen-go/netgen/gen"
)

// edit is a change to one file.
type edit struct {
	path string
	// before is the file's present content, or nil if there is no file.
	before []byte
	// after is the file's new content, or nil if the file is to be removed.
	after []byte
}

func newEdit(path string, after []byte) (edit, error) {
	before, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return edit{path, before, after}, err
}

// isNoOp reports whether the file is already up to date. It ignores a byte order mark and CRLF line
// ends, which git and editors may add on Windows.
func (c edit) isNoOp() bool {
	clean := bytes.ReplaceAll(bytes.TrimPrefix(c.before, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	return (c.before == nil) == (c.after == nil) && bytes.Equal(clean, c.after)
}

// replacesHandWritten reports whether the existing file is somebody's own code. A file that is empty or
// does not parse is taken to be damaged output.
func (c edit) replacesHandWritten() bool {
	if c.before == nil || bytes.Contains(c.before, []byte(gen.Marker)) {
		return false
	}
	file, err := parser.ParseFile(token.NewFileSet(), c.path, c.before, parser.SkipObjectResolution)
	return err == nil && len(file.Decls) > 0
}

// staleness describes, for a message, how the existing file differs from the wanted one.
func (c edit) staleness() string {
	switch {
	case c.before == nil:
		return "missing"
	case c.after == nil:
		return "no longer needed"
	default:
		return "out of date"
	}
}

// apply writes each new file under a temporary name, and renames the files only after all of them are written. A
// full disk or a crash therefore never leaves half a file.
func apply(edits []edit) error {
	staged := make([]string, len(edits))
	defer func() {
		for _, name := range staged {
			if name != "" {
				// This fails, harmlessly, for a file that has been renamed.
				_ = os.Remove(name)
			}
		}
	}()
	for i, change := range edits {
		if change.after != nil {
			var err error
			staged[i], err = stage(change)
			if err != nil {
				return err
			}
		}
	}
	for i, change := range edits {
		var err error
		if change.after == nil {
			err = os.Remove(change.path)
		} else {
			err = os.Rename(staged[i], change.path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// stage writes an edit's new content to a temporary file beside the destination, and returns that file's name.
func stage(change edit) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(change.path), ".netgen-*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(change.after)
	return file.Name(), errors.Join(err, file.Chmod(0o644), file.Sync(), file.Close())
}
