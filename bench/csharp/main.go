// Command csharp measures the generated C# client on .NET: its time to apply a snapshot beside the Go client's, and the
// bytes that it allocates in steady play.
//
// A server's datagrams depend on what its client has acknowledged. So each scene is first played between a real server
// and a Go client, and all that the client receives is recorded. The two clients acknowledge alike, so the recording
// can then be replayed into a new client of either language, with nothing else running.
//
//net:layer adapter
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/alecthomas/kong"
)

// warmUpPasses is how many passes are left untimed, so that .NET has optimised the client's code.
const warmUpPasses = 40

type options struct {
	Movers int `default:"200" help:"How many entities move."`
	Rounds int `default:"41" help:"How many passes each median is taken over."`
}

// Validate is called by kong.
func (o options) Validate() error {
	if o.Movers < 1 || o.Rounds < 1 {
		return errors.New("--movers and --rounds must be at least 1")
	}
	return nil
}

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Name("csharp"))
	command.FatalIfErrorf(run(context.Background(), opts, os.Stdout))
}

func run(ctx context.Context, opts options, out io.Writer) (err error) {
	dir, err := os.MkdirTemp("", "netgen-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	assembly, err := buildReplayer(ctx, dir)
	if err != nil {
		return err
	}

	fmt.Fprint(out, "| Channel | Movers | Go | C# | over Go |\n|---|---|---|---|---|\n")
	for _, s := range timedScenes(opts.Movers) {
		inGo, inCSharp, err := measureTime(ctx, assembly, s, opts.Rounds)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		fmt.Fprintf(out, "| %s | %d | %.1f µs | %.1f µs | %.2f |\n", s.name, s.movers, inGo, inCSharp, inCSharp/inGo)
	}

	fmt.Fprint(out, "\n| Scene | Frames | Rollbacks | Bytes allocated |\n|---|---|---|---|\n")
	for _, s := range steadyScenes(opts.Movers) {
		result, err := measureGarbage(ctx, assembly, s)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		fmt.Fprintf(out, "| %s | %d | %d | %d |\n", s.name, s.ticks, result.Rollbacks, result.Bytes)
	}
	return nil
}

// measureTime returns each client's median time for one frame, in microseconds. The clients take turns.
func measureTime(ctx context.Context, assembly string, s scene, rounds int) (inGo, inCSharp float64, err error) {
	recorded, err := record(s)
	if err != nil {
		return 0, 0, err
	}
	csharp, err := startReplayer(ctx, assembly)
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = errors.Join(err, csharp.stop()) }()

	var goTimes, csharpTimes []time.Duration
	for range warmUpPasses + rounds {
		elapsed, goErr := replay(recorded)
		result, csharpErr := csharp.replay(recorded)
		if err := errors.Join(goErr, csharpErr); err != nil {
			return 0, 0, err
		}
		goTimes = append(goTimes, elapsed)
		csharpTimes = append(csharpTimes, result.Elapsed)
	}
	perFrame := func(times []time.Duration) float64 {
		median := slices.Sorted(slices.Values(times[warmUpPasses:]))[rounds/2]
		return median.Seconds() * 1e6 / float64(s.ticks)
	}
	return perFrame(goTimes), perFrame(csharpTimes), nil
}

// measureGarbage replays a scene once in a new process, so the result does not depend on code having been optimised.
func measureGarbage(ctx context.Context, assembly string, s scene) (pass, error) {
	recorded, err := record(s)
	if err != nil {
		return pass{}, err
	}
	return replayOnce(ctx, assembly, recorded)
}
