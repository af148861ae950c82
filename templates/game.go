package templates

import (
	"bytes"
	"embed"
	"io/fs"
	"path"
	"strings"
	"text/template"

	"golang.org/x/mod/modfile"

	"github.com/netgen-go/netgen/schema"
)

//go:embed game
var gameTemplates embed.FS

// Project is what differs from one new game to another.
type Project struct {
	// Module is the game's module path.
	Module string
	// Version is the version of netgen that the game requires.
	Version string
	// Checkout is a folder that replaces the required version of netgen, or "" for no replacement.
	Checkout string
}

// Netgen returns netgen's module path.
func (Project) Netgen() string { return schema.Module }

// Game returns the files of a new game. Each key is a slash-separated path inside the game's folder.
func Game(p Project) (map[string][]byte, error) {
	files := map[string][]byte{}
	err := fs.WalkDir(gameTemplates, "game", func(source string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name := strings.TrimSuffix(strings.TrimPrefix(source, "game/"), ".tmpl")
		files[name], err = renderGameFile(source, p)
		return err
	})
	return files, err
}

// renderGameFile fills in the embedded template at the path source.
func renderGameFile(source string, p Project) ([]byte, error) {
	funcs := template.FuncMap{"quote": modfile.AutoQuote}
	file, err := template.New(path.Base(source)).Funcs(funcs).ParseFS(gameTemplates, source)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err := file.Execute(&text, p); err != nil {
		return nil, err
	}
	// Git may have changed the templates' line endings, if netgen was checked out on Windows.
	return bytes.ReplaceAll(text.Bytes(), []byte("\r\n"), []byte("\n")), nil
}
