package csharp_test

import (
	"fmt"
	"io/fs"

	"github.com/netgen-go/netgen/clients/csharp"
)

func ExampleSources() {
	names, err := fs.Glob(csharp.Sources(), "Runtime/Wire/Read*.cs")
	fmt.Println(names, err)
	// Output: [Runtime/Wire/Reader.cs] <nil>
}
