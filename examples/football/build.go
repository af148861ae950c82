package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const clientPackage = "github.com/netgen-go/netgen/examples/football/web"

// buildClient compiles the game to WebAssembly in a folder. It also puts Go's loader script there, because the script
// must come from the same Go release as the compiler.
func buildClient(ctx context.Context, dir string) error {
	_, err := runGo(ctx, "build", "-ldflags=-s -w", "-o", filepath.Join(dir, "football.wasm"), clientPackage)
	if err != nil {
		return err
	}
	root, err := runGo(ctx, "env", "GOROOT")
	if err != nil {
		return err
	}
	loader, err := os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "wasm_exec.js"), loader, 0o600)
}

// runGo runs the go command with js/wasm as its target, and returns what the command prints.
func runGo(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "go", args...)
	command.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		const advice = "building the browser's client needs Go, and examples/football as the working directory"
		return "", fmt.Errorf("%s: %w\n%s", advice, err, &stderr)
	}
	return string(bytes.TrimSpace(out)), nil
}
