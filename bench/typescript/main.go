// Command typescript measures the generated TypeScript client in Node: its time to apply a snapshot, beside the decoder
// of @colyseus/schema, and the garbage that it makes in steady play.
//
// A server's datagrams depend on what its client has acknowledged. So each scene is first played between a real server
// and the TypeScript client, which take turns over a pipe, and all that the client receives is recorded. The scripts in
// the folder node then replay the recordings into new clients, with nothing else running.
//
//net:layer adapter
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/alecthomas/kong"

	"github.com/netgen-go/netgen/examples/replay/trace"
)

type options struct {
	Traces []string `arg:"" optional:"" type:"existingfile" help:"Movement traces. The default is a synthetic one."`
	Rounds int      `default:"21" help:"How many passes each median is taken over."`
	Only   string   `enum:"time,garbage," default:"" help:"Measure only the time, or only the garbage."`
	Keep   string   `type:"existingdir" placeholder:"DIR" help:"Leave the recordings in a folder, for a profiler."`
}

// Validate is called by kong.
func (o options) Validate() error {
	if o.Rounds < 1 {
		return errors.New("--rounds must be at least 1")
	}
	return nil
}

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Name("typescript"))
	command.FatalIfErrorf(run(context.Background(), opts, os.Stdout))
}

func run(ctx context.Context, opts options, out io.Writer) (err error) {
	node, err := prepareScripts(ctx)
	if err != nil {
		return err
	}
	dir := opts.Keep
	if dir == "" {
		dir, err = os.MkdirTemp("", "netgen-bench")
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	}
	if opts.Only != "garbage" {
		if err := measureTime(ctx, node, opts, filepath.Join(dir, "time.json"), out); err != nil {
			return err
		}
	}
	if opts.Only == "time" {
		return nil
	}
	return measureGarbage(ctx, node, filepath.Join(dir, "garbage.json"), out)
}

func measureTime(ctx context.Context, node scripts, opts options, file string, out io.Writer) error {
	var scenes []scene
	for _, path := range opts.Traces {
		movement, err := trace.Open(path)
		if err != nil {
			return err
		}
		players := movement.Players()
		if players.Rows() == 0 {
			return fmt.Errorf("%s has no players", path)
		}
		scenes = append(scenes, traceScenes(filepath.Base(path), players)...)
	}
	if len(scenes) == 0 {
		scenes = traceScenes("synthetic", trace.Synthetic(8, 6000, 1))
	}
	if err := node.installPeer(ctx); err != nil {
		return err
	}
	if err := recordAll(ctx, node, scenes, file); err != nil {
		return err
	}
	return node.run(ctx, out, "time.ts", file, strconv.Itoa(opts.Rounds))
}

func measureGarbage(ctx context.Context, node scripts, file string, out io.Writer) error {
	if err := recordAll(ctx, node, steadyScenes(), file); err != nil {
		return err
	}
	return node.run(ctx, out, "garbage.ts", file)
}
