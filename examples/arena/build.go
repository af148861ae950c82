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

// buildClient compiles the game for the browser, and returns it with the script from the same Go release that loads it.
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
	if wasm, err = os.ReadFile(out); err != nil {
		return nil, nil, err
	}
	loader, err = os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	return wasm, loader, err
}

func runGo(ctx context.Context, args ...string) (string, error) {
	var complaints bytes.Buffer
	command := exec.CommandContext(ctx, "go", args...)
	command.Env, command.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), &complaints
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("building the browser's client needs Go, and a working directory in the netgen checkout: %w\n%s", err, &complaints)
	}
	return string(bytes.TrimSpace(out)), nil
}
