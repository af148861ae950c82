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

//go:embed game all:rooms
var gameTemplates embed.FS

// Project is what differs from one new game to another.
type Project struct {
	// Module is the game's module path.
	Module string
	// Version is the version of netgen that the game requires.
	Version string
	// Checkout is a folder that replaces the required version of netgen, or "" for no replacement.
	Checkout string
	// Rooms asks for a game whose server runs many matches, with package room.
	Rooms bool
}

// Netgen returns netgen's module path.
func (Project) Netgen() string { return schema.Module }

// sources returns the embedded files and folders that make up the project. A game of rooms has its own roles, and
// shares the gameplay and the screen with the game of one match.
func (p Project) sources() []string {
	if !p.Rooms {
		return []string{"game"}
	}
	return []string{
		"rooms",
		"game/go.mod.tmpl", "game/internal", "game/draw.go.tmpl", "game/keyboard.go.tmpl", "game/logs.go.tmpl",
	}
}

// Game returns the files of a new game. Each key is a slash-separated path inside the game's folder.
func Game(p Project) (map[string][]byte, error) {
	files := map[string][]byte{}
	render := func(source string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		_, name, _ := strings.Cut(strings.TrimSuffix(source, ".tmpl"), "/")
		files[name], err = renderGameFile(source, p)
		return err
	}
	for _, source := range p.sources() {
		if err := fs.WalkDir(gameTemplates, source, render); err != nil {
			return nil, err
		}
	}
	return files, nil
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
