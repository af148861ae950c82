// Command bench measures netgen and other serialisers in the same run, so that their results can be compared.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/netgen-go/netgen/bench/player"
	"github.com/netgen-go/netgen/examples/replay/trace"
)

const tracesHelp = "A folder of movement traces, as CSV, plain or gzipped. " +
	"Timed players move as in the one named rocket, or else the first. The default is synthetic."

type options struct {
	Traces string `type:"existingdir" placeholder:"DIR" help:"${traces_help}"`
	JSON   bool   `help:"Print JSON and not a table."`
	Rounds int    `default:"41" help:"How many passes each median is taken over."`
}

// Validate is called by kong.
func (o options) Validate() error {
	if o.Rounds < 2 {
		return errors.New("--rounds must be at least 2")
	}
	return nil
}

// report holds every result of a run. It is printed as a table or as JSON.
type report struct {
	// Motion names the trace that the timed players follow.
	Motion string `json:"motion"`
	// EncodeVsMsgp is netgen's time to encode a player from lanes, divided by msgp's encoding time.
	EncodeVsMsgp float64 `json:"encode_vs_msgp"`
	// DecodeVsMsgp is netgen's time to decode a player to lanes, divided by msgp's decoding time.
	DecodeVsMsgp float64 `json:"decode_vs_msgp"`
	replication
	Codecs []timing `json:"codecs"`
	Sizes  []sizes  `json:"sizes"`
}

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Name("bench"), kong.Vars{"traces_help": tracesHelp})
	r, err := measure(context.Background(), opts)
	command.FatalIfErrorf(err)
	if opts.JSON {
		command.FatalIfErrorf(json.NewEncoder(os.Stdout).Encode(r))
	} else {
		command.FatalIfErrorf(r.print(os.Stdout))
	}
}

func measure(ctx context.Context, opts options) (r report, err error) {
	traces, err := loadTraces(opts.Traces)
	if err != nil {
		return r, err
	}
	isRocket := func(t namedTrace) bool { return strings.HasPrefix(strings.ToLower(t.name), "rocket") }
	motion := traces[max(slices.IndexFunc(traces, isRocket), 0)]
	workload, err := player.NewWorkload(motion.Trace)
	if err != nil {
		return r, fmt.Errorf("%s: %w", motion.name, err)
	}
	r.Codecs, err = timeCodecs(workload, opts.Rounds)
	if err != nil {
		return r, err
	}
	msgp := r.Codecs[0]
	lanes := r.Codecs[1]
	r.Motion = motion.name
	r.EncodeVsMsgp = lanes.EncodeNs / msgp.EncodeNs
	r.DecodeVsMsgp = lanes.DecodeNs / msgp.DecodeNs
	r.replication, err = measureReplication(workload, opts.Rounds)
	if err != nil {
		return r, err
	}
	r.Sizes, err = measureSizes(ctx, traces, os.Stderr)
	return r, err
}

type namedTrace struct {
	name string
	*trace.Trace
}

// loadTraces reads every .csv and .csv.gz file in dir. If dir is empty, it returns one synthetic trace.
func loadTraces(dir string) (traces []namedTrace, err error) {
	if dir == "" {
		return []namedTrace{{"synthetic", trace.Synthetic(8, 6000, 1)}}, nil
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if !strings.HasSuffix(strings.TrimSuffix(strings.ToLower(file.Name()), ".gz"), ".csv") {
			continue
		}
		movement, err := trace.Open(filepath.Join(dir, file.Name()))
		if err != nil {
			return nil, err
		}
		traces = append(traces, namedTrace{file.Name(), movement})
	}
	if len(traces) == 0 {
		return nil, fmt.Errorf("%s has no .csv or .csv.gz file", dir)
	}
	return traces, nil
}
