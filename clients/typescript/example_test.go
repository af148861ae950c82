package typescript_test

import (
	"fmt"
	"io/fs"

	"github.com/netgen-go/netgen/clients/typescript"
)

func ExampleSources() {
	names, err := fs.Glob(typescript.Sources(), "runtime/wire/read*.ts")
	fmt.Println(names, err)
	// Output: [runtime/wire/reader.ts] <nil>
}
