package gen

import (
	"bytes"
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/schema"
)

// Lock returns the source of the file that records pkg as released.
func Lock(pkg *schema.Package) ([]byte, error) {
	file := jen.NewFile(pkg.Types.Name())
	file.HeaderComment(Marker + " lock. DO NOT EDIT.")
	var entries block
	for _, line := range pkg.LockLines() {
		entries = append(entries, jen.Lit(line))
	}
	file.Comment("This is the layout that has been released. Commit it: it cannot be made again from the source.")
	file.Var().Id("_").Op("=").Index(jen.Op("...")).String().Add(lines("{", "}", entries...))
	var out bytes.Buffer
	if err := file.Render(&out); err != nil {
		return nil, fmt.Errorf("render %s: %w", schema.LockFile, err)
	}
	return out.Bytes(), nil
}
