package main

import (
	"fmt"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"github.com/netgen-go/netgen/schema"
)

// printHelp follows the top-level help with the directives and tags that the parser knows.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	if selected := ctx.Selected(); selected != nil && selected.Name != "generate" {
		return nil
	}
	out := tabwriter.NewWriter(ctx.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "\nDirectives:")
	for _, d := range schema.Directives() {
		fmt.Fprintf(out, "  //net:%s (%s): %s\n", d.Name, d.Target, d.Help)
		for _, arg := range d.Args {
			fmt.Fprintf(out, "      %s\t%s\n", arg.Usage(), arg.Help)
		}
	}
	fmt.Fprintln(out, "\nKeys of the `net:\"...\"` tag:")
	for _, key := range schema.Tags() {
		fmt.Fprintf(out, "  %s\t%s\n", key.Usage(), key.Help)
	}
	return out.Flush()
}
