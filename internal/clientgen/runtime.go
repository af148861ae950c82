package clientgen

import (
	"bytes"
	"io/fs"
	"strings"
)

// RuntimeFiles returns each file in sources that has an extension. It puts header and an empty line before each file
// that does not start with header already.
func RuntimeFiles(sources fs.FS, extension, header string) (files []File, err error) {
	err = fs.WalkDir(sources, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, extension) {
			return err
		}
		content, err := fs.ReadFile(sources, path)
		// A checkout on Windows may have changed the line ends, and the output must not depend on that.
		content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
		if !bytes.HasPrefix(content, []byte(header)) {
			content = append([]byte(header+"\n\n"), content...)
		}
		files = append(files, File{Path: path, Content: content})
		return err
	})
	return files, err
}
