package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const clientPackage = "github.com/netgen-go/netgen/examples/arena/web"

// buildClient compiles the game to WebAssembly. It also returns Go's loader script,
// which must come from the same Go release as the compiler.
func buildClient(ctx context.Context) (wasm, loader []byte, err error) {
	dir, err := os.MkdirTemp("", "arena")
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	out := filepath.Join(dir, "arena.wasm")
	if _, err := runGo(ctx, "build", "-ldflags=-s -w", "-o", out, clientPackage); err != nil {
		return nil, nil, err
	}
	root, err := runGo(ctx, "env", "GOROOT")
	if err != nil {
		return nil, nil, err
	}
	wasm, err = os.ReadFile(out)
	if err != nil {
		return nil, nil, err
	}
	loader, err = os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	return wasm, loader, err
}

// runGo runs the go command with js/wasm as its target, and returns what the command prints.
func runGo(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "go", args...)
	command.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		const advice = "building the browser's client needs Go, and a working directory in the netgen checkout"
		return "", fmt.Errorf("%s: %w\n%s", advice, err, &stderr)
	}
	return string(bytes.TrimSpace(out)), nil
}
