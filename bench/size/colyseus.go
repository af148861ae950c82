package size

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os/exec"
	"strconv"

	"github.com/netgen-go/netgen/bench/internal/npm"
	"github.com/netgen-go/netgen/examples/replay/trace"
)

const colyseusVersion = "5.0.34"

//go:embed colyseus.mjs
var colyseusScript string

// Colyseus is the path of a folder in which the npm package @colyseus/schema is installed.
type Colyseus string

// InstallColyseus installs @colyseus/schema from npm into the user's cache folder, unless it is already there.
func InstallColyseus(ctx context.Context) (Colyseus, error) {
	dir, err := npm.Install(ctx, "colyseus-"+colyseusVersion, "@colyseus/schema@"+colyseusVersion)
	return Colyseus(dir), err
}

// Bytes returns the total size of the patches that @colyseus/schema encodes for a trace, without packet headers.
func (dir Colyseus) Bytes(ctx context.Context, movement *trace.Trace) (int, error) {
	ticks := make([][][6]int64, len(movement.Ticks))
	for i, rows := range movement.Ticks {
		ticks[i] = make([][6]int64, len(rows))
		for j, row := range rows {
			ticks[i][j][0] = row.ID
			for k, v := range stepsOf(row) {
				ticks[i][j][1+k] = int64(v)
			}
		}
	}
	input, err := json.Marshal(ticks)
	if err != nil {
		return 0, err
	}

	var stderr bytes.Buffer
	node := exec.CommandContext(ctx, "node", "--input-type=module", "--eval", colyseusScript)
	node.Dir = string(dir)
	node.Stdin = bytes.NewReader(input)
	node.Stderr = &stderr
	out, err := node.Output()
	if err != nil {
		return 0, fmt.Errorf("node: %w\n%s", err, &stderr)
	}
	return strconv.Atoi(string(bytes.TrimSpace(out)))
}
