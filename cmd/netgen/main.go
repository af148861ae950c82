// Command netgen generates netcode from the annotated structs of Go packages.
//
// Usage:
//
//	netgen [--check] [packages]
//	netgen init DIR
//	netgen vet [--max-debt N] [packages]
//	netgen lock [--break] [packages]
//	netgen describe [--json] [packages]
//	netgen client ts --out DIR [--check] [packages]
//	netgen client csharp --out DIR [--namespace N] [--check] [packages]
//
// It is also a tool for go vet -vettool and go fix -fixtool. Run netgen --help for the directives and tags.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/alecthomas/kong"
	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/netgen-go/netgen/analyzers"
)

type cli struct {
	Generate generateCommand `cmd:"" default:"withargs" help:"Write net_gen.go in each package. This is the default."`
	Init     initCommand     `cmd:"" help:"Start a new game in a folder."`
	Vet      vetCommand      `cmd:"" help:"Run the analyzers, with no cache."`
	Lock     lockCommand     `cmd:"" help:"Record the layout of each package as released, in net_lock.go."`
	Describe describeCommand `cmd:"" help:"Print the channels, RPCs and lanes of each package."`
	Client   clientCommand   `cmd:"" help:"Write a client for the packages in another language."`
}

// env holds everything that a command takes from its surroundings, so that a test can replace it.
type env struct {
	ctx context.Context
	// dir is the working directory.
	dir    string
	stdout io.Writer
	stderr io.Writer
}

// errReported ends a command whose diagnostics are already printed.
var errReported = errors.New("problems were reported")

func main() {
	if isVetTool(os.Args[1:]) {
		unitchecker.Main(analyzers.All()...)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	dir, err := os.Getwd()
	if err != nil {
		fmt.Fprintln(os.Stderr, "netgen:", err)
		os.Exit(1)
	}
	status := run(&env{ctx: ctx, dir: dir, stdout: os.Stdout, stderr: os.Stderr}, os.Args[1:])
	stop()
	os.Exit(status)
}

// run runs the command that args name. It returns the exit status, which is 1 for problems in the
// source and 2 for bad usage.
func run(e *env, args []string) int {
	helped := false
	parser := kong.Must(&cli{},
		kong.Name("netgen"),
		kong.Description("Generates netcode from annotated structs."),
		kong.Writers(e.stdout, e.stderr),
		kong.Help(printHelp),
		kong.Exit(func(int) { helped = true }),
	)
	command, err := parser.Parse(args)
	if helped {
		return 0
	}
	if err != nil {
		fmt.Fprintf(e.stderr, "netgen: %v; see netgen --help\n", err)
		return 2
	}
	if err := command.Run(e); err != nil {
		if !errors.Is(err, errReported) {
			fmt.Fprintln(e.stderr, "netgen:", err)
		}
		return 1
	}
	return 0
}
