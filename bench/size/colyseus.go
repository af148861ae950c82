package size

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/netgen-go/netgen/examples/replay/trace"
)

const colyseusVersion = "5.0.34"

//go:embed colyseus.mjs
var colyseusScript string

// Colyseus is a folder in which Node finds @colyseus/schema.
type Colyseus string

// InstallColyseus fetches it from npm into the user's cache, unless it is there.
func InstallColyseus(ctx context.Context) (Colyseus, error) {
	if _, err := exec.LookPath("node"); err != nil {
		return "", fmt.Errorf("it needs Node: %w", err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "netgen-bench", "colyseus-"+colyseusVersion)
	if _, err := os.Stat(filepath.Join(dir, "package-lock.json")); err == nil {
		return Colyseus(dir), nil
	}
	if out, err := exec.CommandContext(ctx, "npm", "install", "--ignore-scripts", "--prefix", dir, "@colyseus/schema@"+colyseusVersion).CombinedOutput(); err != nil {
		return "", fmt.Errorf("npm install: %w\n%s", err, out)
	}
	return Colyseus(dir), nil
}

// Bytes returns the size of its patches, with no headers.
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
	var complaints bytes.Buffer
	node := exec.CommandContext(ctx, "node", "--input-type=module", "--eval", colyseusScript)
	node.Dir, node.Stdin, node.Stderr = string(dir), bytes.NewReader(input), &complaints
	out, err := node.Output()
	if err != nil {
		return 0, fmt.Errorf("node: %w\n%s", err, &complaints)
	}
	return strconv.Atoi(string(bytes.TrimSpace(out)))
}
