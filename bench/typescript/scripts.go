package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const packagePath = "github.com/netgen-go/netgen/bench/typescript"

// scripts is the path of the folder that holds the benchmark's TypeScript.
type scripts string

// prepareScripts finds the scripts, and generates the client that they import.
func prepareScripts(ctx context.Context) (scripts, error) {
	found, err := exec.CommandContext(ctx, "go", "list", "-f", "{{.Dir}}", packagePath).Output()
	if err != nil {
		return "", fmt.Errorf("run this command inside the module bench: %w", err)
	}
	node := scripts(filepath.Join(strings.TrimSpace(string(found)), "node"))
	if err := node.command(ctx, "go", "tool", "netgen", "client", "ts", "--out", "net", "../game").Run(); err != nil {
		return "", fmt.Errorf("generating the client: %w", err)
	}
	return node, nil
}

// installPeer installs the version of @colyseus/schema that package.json names.
func (s scripts) installPeer(ctx context.Context) error {
	if err := s.command(ctx, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund").Run(); err != nil {
		return fmt.Errorf("npm install: %w", err)
	}
	return nil
}

func (s scripts) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = string(s)
	command.Stderr = os.Stderr
	return command
}

// run runs one of the scripts to its end.
func (s scripts) run(ctx context.Context, out io.Writer, script string, args ...string) error {
	node := s.command(ctx, "node", append([]string{script}, args...)...)
	node.Stdout = out
	if err := node.Run(); err != nil {
		return fmt.Errorf("%s: %w", script, err)
	}
	return nil
}
