// Command state measures what each way of modelling a game's state costs: edits to collections beside
// @colyseus/schema, common choices such as an inventory or a tile map, and the tag smooth.
//
//net:layer adapter
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
)

func main() {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	err := errors.Join(printEdits(context.Background(), table), printChoices(table), printSmooth(table), table.Flush())
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
