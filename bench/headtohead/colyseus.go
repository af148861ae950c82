//go:build linux

package main

import (
	"context"
	_ "embed"
	"fmt"
	"os/exec"
	"time"

	"github.com/netgen-go/netgen/bench/internal/npm"
)

const (
	colyseusName    = "colyseus"
	colyseusVersion = "0.18.17"
	// oldestNode is the oldest major version of Node that Colyseus supports.
	oldestNode = 22
)

//go:embed colyseus.mjs
var colyseusScript string

// installColyseus returns a folder in which Colyseus's server and client are installed.
func installColyseus(ctx context.Context) (dir string, err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	version, err := exec.CommandContext(ctx, "node", "--version").Output()
	if err != nil {
		return "", fmt.Errorf("it needs Node %d or later: %w", oldestNode, err)
	}
	var major int
	if _, err := fmt.Sscanf(string(version), "v%d", &major); err != nil || major < oldestNode {
		return "", fmt.Errorf("it needs Node %d or later, and found Node %d", oldestNode, major)
	}
	return npm.Install(ctx, "colyseus-server-"+colyseusVersion,
		"@colyseus/core@"+colyseusVersion,
		"@colyseus/ws-transport@0.18.4",
		"@colyseus/sdk@0.18.4",
		"@colyseus/schema@5.0.34",
		"express@5.3.0",
	)
}

// colyseusCommand returns a command that runs colyseus.mjs with the packages that are installed in dir.
func colyseusCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	node := exec.CommandContext(ctx, "node", "--input-type=module", "--eval", colyseusScript)
	node.Args = append(node.Args, args...)
	node.Dir = dir
	return node
}
