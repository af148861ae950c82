// Package clientgen holds what the generators of clients in other languages share: how Go's names and types are
// carried over, and where each field of a struct is kept. Each language has a package of its own in this folder.
package clientgen

import (
	"fmt"

	"github.com/netgen-go/netgen/internal/layout"
)

// File is one file of a generated client.
type File struct {
	// Path is relative to the output folder, and has forward slashes.
	Path    string
	Content []byte
}

// Problem is a Go declaration that the client's language cannot express.
type Problem struct {
	// At has the position of the declaration.
	At      layout.Source
	Message string
}

// NewProblem returns a problem with a field.
func NewProblem(field *layout.Node, format string, args ...any) Problem {
	return Problem{At: field.Source, Message: fmt.Sprintf(format, args...)}
}
