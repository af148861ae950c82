package gen_test

import (
	"bytes"
	"context"
	"fmt"

	"github.com/netgen-go/netgen/gen"
	"github.com/netgen-go/netgen/internal/load"
	"github.com/netgen-go/netgen/schema"
)

func Example() {
	pkgs, err := load.Packages(context.Background(), "../examples/hello/game", ".")
	if err != nil {
		panic(err)
	}
	checked, problems := schema.Check(pkgs[0].Source)
	code, err := gen.Generate(checked, nil)
	hasMarker := bytes.HasPrefix(code, []byte(gen.Marker))
	hasChannel := bytes.Contains(code, []byte("var HeroChannel"))
	fmt.Println(len(problems), err, hasMarker, hasChannel)
	// Output: 0 <nil> true true
}
