// Package templates holds the text that the netgen command fills in: a new game, and the Markdown description of a
// schema. Games have no need to import this package.
package templates

import (
	_ "embed"
	"io"
	"strings"
	"text/template"

	"github.com/netgen-go/netgen/schema"
)

//go:embed describe.md.tmpl
var describeTemplate string

// Describe writes the packages as Markdown.
func Describe(w io.Writer, packages []schema.Description) error {
	// A table cell can hold the user's string constants, which must not end the cell or be read as markup.
	escape := strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "`", "\\`", "*", `\*`, "](", `]\(`)
	page, err := template.New("describe").Funcs(template.FuncMap{"cell": escape.Replace}).Parse(describeTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, packages)
}
