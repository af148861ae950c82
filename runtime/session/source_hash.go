package session

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"time"
)

// hashSource hashes the source of the main module, and of each dependency that go.mod replaces with a local folder. The
// other dependencies need no hash, because go.mod lists their versions.
func hashSource(info *debug.BuildInfo) (string, error) {
	root, err := moduleRoot(info.Main.Path)
	if err != nil {
		return "", err
	}
	builtAt, err := buildTime()
	if err != nil {
		return "", err
	}

	folders := []string{root}
	for _, dep := range info.Deps {
		replacedByFolder := dep.Replace != nil && dep.Replace.Version == "(devel)"
		if !replacedByFolder {
			continue
		}
		folder := dep.Replace.Path
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(root, folder)
		}
		folders = append(folders, folder)
	}

	combined := sha256.New()
	for _, folder := range folders {
		hash, _, err := hashFiles(os.DirFS(folder), sourceReader(builtAt))
		if err != nil {
			return "", err
		}
		fmt.Fprintln(combined, hash)
	}
	return fmt.Sprintf("%x", combined.Sum(nil)[:8]), nil
}

// moduleRoot returns the folder in which the main module was built. It looks on the call stack for a function of that
// module, and then searches upwards from the function's source file for a go.mod.
func moduleRoot(module string) (string, error) {
	callers := make([]uintptr, 64)
	depth := runtime.Callers(1, callers)
	frames := runtime.CallersFrames(callers[:depth])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		inModule := strings.HasPrefix(frame.Function, "main.") ||
			strings.HasPrefix(frame.Function, module+".") ||
			strings.HasPrefix(frame.Function, module+"/")
		if !inModule || !filepath.IsAbs(frame.File) {
			continue
		}
		if _, err := os.Stat(frame.File); err != nil {
			return "", err
		}
		for folder := filepath.Dir(frame.File); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
			if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
				return folder, nil
			}
		}
	}
	return "", fs.ErrNotExist
}

// buildTime returns when the program was last known to match its source.
func buildTime() (time.Time, error) {
	executable, err := os.Executable()
	if err != nil {
		return time.Time{}, err
	}
	// The "go run" command reuses a cached executable only after checking that the source is unchanged, so such an
	// executable matches its source now, however old the file is. A cached executable is in a folder whose name is 64
	// hexadecimal digits followed by "-d".
	folder := filepath.Base(filepath.Dir(executable))
	if len(folder) == 64+len("-d") && strings.HasSuffix(folder, "-d") {
		return time.Now(), nil
	}
	info, err := os.Stat(executable)
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

// sourceReader returns a fileReader that includes a module's go.mod and its Go files, apart from tests. The reader
// fails on a file that has been modified since builtAt.
func sourceReader(builtAt time.Time) fileReader {
	return func(hash io.Writer, files fs.FS, file string, entry fs.DirEntry) error {
		name := entry.Name()
		ignored := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
		isSource := path.Ext(name) == ".go" || name == "go.mod"
		switch {
		case file == ".":
			return nil
		case entry.IsDir():
			_, err := fs.Stat(files, path.Join(file, "go.mod"))
			isNestedModule := err == nil
			if ignored || name == "testdata" || file == "vendor" || isNestedModule {
				return fs.SkipDir
			}
			return nil
		case ignored || !isSource || strings.HasSuffix(name, "_test.go"):
			return errSkipFile
		}

		info, err := fs.Stat(files, file)
		if err != nil {
			return err
		}
		if info.ModTime().After(builtAt) {
			return errors.New(file + " has changed since the program was built")
		}
		text, err := fs.ReadFile(files, file)
		if err != nil {
			return err
		}
		// Git on Windows checks out the same source with CRLF line ends, which must not change the hash.
		_, err = hash.Write(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
		return err
	}
}
