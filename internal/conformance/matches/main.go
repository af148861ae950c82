// Command matches writes the whole-match part of the conformance suite. Each file records one seeded match from the
// side of a Go client: what reached that client and what its player did, and then what the client held, told the game
// and sent. A client in another language must do the same.
// docs/conformance.md describes the format.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/alecthomas/kong"
)

type options struct {
	Out     string `required:"" help:"The folder to write the matches into."`
	Matches uint64 `default:"12" help:"How many matches to write."`
	First   uint64 `default:"1"  help:"The seed of the first match."`
}

func main() {
	var o options
	command := kong.Parse(&o)
	command.FatalIfErrorf(o.run())
}

func (o options) run() error {
	if err := os.MkdirAll(o.Out, 0o755); err != nil {
		return err
	}
	for seed := o.First; seed < o.First+o.Matches; seed++ {
		recorded, err := play(seed)
		if err != nil {
			return fmt.Errorf("match %d: %w", seed, err)
		}
		path := filepath.Join(o.Out, fmt.Sprintf("match%d.jsonl", seed))
		if err := os.WriteFile(path, recorded, 0o644); err != nil {
			return err
		}
	}
	return nil
}
