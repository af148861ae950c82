package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"github.com/netgen-go/netgen/schema"
)

// printHelp prints kong's help. After the top-level help, it also lists netgen's directives and tags.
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
		fmt.Fprintf(out, "  //net:%s (%s): %s\n", strings.TrimSpace(d.Name+" "+d.Text), d.Target, d.Help)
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
