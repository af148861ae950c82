// Command bench measures netgen beside its peers, in one run.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"github.com/netgen-go/netgen/bench/player"
	"github.com/netgen-go/netgen/examples/replay/trace"
)

type options struct {
	Traces string `type:"existingdir" help:"A folder of movement traces. Players move as in its rocket-*.csv.gz, or else synthetically."`
	JSON   bool   `help:"Print JSON and not a table."`
	Rounds int    `default:"201" help:"How many passes each median is taken over."`
}

type report struct {
	Motion       string   `json:"motion"`
	Codecs       []timing `json:"codecs"`
	EncodeVsMsgp float64  `json:"encode_vs_msgp"`
	DecodeVsMsgp float64  `json:"decode_vs_msgp"`
}

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Name("bench"))
	command.FatalIfErrorf(run(opts, os.Stdout))
}

func run(opts options, out io.Writer) error {
	name, motion, err := loadMotion(opts.Traces)
	if err != nil {
		return err
	}
	codecs, err := timeCodecs(player.NewWorkload(motion), max(opts.Rounds, 2))
	if err != nil {
		return err
	}
	msgp, lanes := codecs[0], codecs[1]
	r := report{Motion: name, Codecs: codecs, EncodeVsMsgp: lanes.EncodeNs / msgp.EncodeNs, DecodeVsMsgp: lanes.DecodeNs / msgp.DecodeNs}
	if opts.JSON {
		return json.NewEncoder(out).Encode(r)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "A 16-field player (%s)\tbytes\tencode ns\tvs msgp\tdecode ns\tvs msgp\tallocations\n", name)
	for _, c := range codecs {
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.2f\t%.1f\t%.2f\t%.0f\n",
			c.Name, c.Bytes, c.EncodeNs, c.EncodeNs/msgp.EncodeNs, c.DecodeNs, c.DecodeNs/msgp.DecodeNs, c.Allocs)
	}
	return table.Flush()
}

func loadMotion(dir string) (string, *trace.Trace, error) {
	if dir == "" {
		return "synthetic", trace.Synthetic(8, 6000, 1), nil
	}
	names, err := filepath.Glob(filepath.Join(dir, "rocket-*.csv*"))
	if err != nil || len(names) == 0 {
		return "", nil, fmt.Errorf("%s has no rocket-*.csv.gz", dir)
	}
	motion, err := trace.Open(names[0])
	return filepath.Base(names[0]), motion, err
}
