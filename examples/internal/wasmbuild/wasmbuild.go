// Package wasmbuild compiles an example's client for the browser, and serves it.
package wasmbuild

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
)

// Mount compiles a main package to WebAssembly, and serves the result at a path. It also serves Go's loader script at
// "/wasm_exec.js".
func Mount(ctx context.Context, mux *http.ServeMux, path, clientPackage string) error {
	wasm, loader, err := build(ctx, clientPackage)
	if err != nil {
		return err
	}
	mux.Handle("GET "+path, Content("application/wasm", wasm))
	mux.Handle("GET /wasm_exec.js", Content("text/javascript", loader))
	return nil
}

// Content returns a handler that always sends the same body.
func Content(mediaType string, body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		w.Header().Set("Cache-Control", "no-store") // The next run of the server may have a different body.
		_, _ = w.Write(body)
	}
}

// build compiles a main package to WebAssembly. It also returns Go's loader script,
// which must come from the same Go release as the compiler.
func build(ctx context.Context, clientPackage string) (wasm, loader []byte, err error) {
	dir, err := os.MkdirTemp("", "wasmbuild")
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	out := filepath.Join(dir, "client.wasm")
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
