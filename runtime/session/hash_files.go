package session

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// fileReader chooses which files [hashFiles] includes, and writes the content of an included file to hash. It returns
// errSkipFile to leave a file out. A fileReader is also called for each folder, and can return [fs.SkipDir] to leave
// the folder out.
type fileReader func(hash io.Writer, files fs.FS, path string, entry fs.DirEntry) error

var errSkipFile = errors.New("this file does not count")

// readWholeFile is the fileReader that includes every byte of every file.
func readWholeFile(hash io.Writer, files fs.FS, path string, entry fs.DirEntry) error {
	if entry.IsDir() {
		return nil
	}
	return copyFile(hash, files, path)
}

func copyFile(hash io.Writer, files fs.FS, path string) error {
	file, err := files.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // Closing a file that was only read cannot lose data.
	_, err = io.Copy(hash, file)
	return err
}

// hashFiles hashes a tree of files, and counts the files that it included. The hash depends only on each file's path
// and on the bytes that the read function writes for the file, and not on times or permissions.
func hashFiles(files fs.FS, read fileReader) (hash string, count int, err error) {
	treeHash := sha256.New()
	err = fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		fileHash := sha256.New()
		err = read(fileHash, files, path, entry)
		if errors.Is(err, errSkipFile) {
			return nil
		}
		if err == nil && !entry.IsDir() {
			count++
			fmt.Fprintf(treeHash, "%x %q\n", fileHash.Sum(nil), path)
		}
		return err
	})
	if err != nil {
		return "", 0, err
	}
	return fmt.Sprintf("%x", treeHash.Sum(nil)[:16]), count, nil
}
