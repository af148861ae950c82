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

// edit is a change to one file. Nil contents mean that there is no file.
type edit struct {
	path          string
	before, after []byte
}

func newEdit(path string, after []byte) (edit, error) {
	before, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return edit{path, before, after}, err
}

// isNoOp ignores what git and editors on Windows do to a file.
func (c edit) isNoOp() bool {
	clean := bytes.ReplaceAll(bytes.TrimPrefix(c.before, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	return (c.before == nil) == (c.after == nil) && bytes.Equal(clean, c.after)
}

// replacesHandWritten reports whether the file is somebody's code, and not
// netgen's output or the wreck of it.
func (c edit) replacesHandWritten() bool {
	if c.before == nil || bytes.Contains(c.before, []byte(gen.Marker)) {
		return false
	}
	file, err := parser.ParseFile(token.NewFileSet(), c.path, c.before, parser.SkipObjectResolution)
	return err == nil && len(file.Decls) > 0
}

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

// apply writes every file beside its destination before it moves any, so that a
// full disk or a crash leaves whole files only.
func apply(edits []edit) error {
	staged := make([]string, len(edits))
	defer func() {
		for _, name := range staged {
			if name != "" {
				_ = os.Remove(name) // gone already if it was moved
			}
		}
	}()
	for i, change := range edits {
		if change.after != nil {
			var err error
			if staged[i], err = stage(change); err != nil {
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

func stage(change edit) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(change.path), ".netgen-*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(change.after)
	return file.Name(), errors.Join(err, file.Chmod(0o644), file.Sync(), file.Close())
}
