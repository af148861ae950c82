package main

import (
	"context"
	"errors"
	"io"
)

// serve fails, since js/wasm cannot open a port. The flag --simulate still works on js/wasm.
func serve(context.Context, options, io.Writer) error {
	return errors.New("js/wasm cannot serve the game; the browser's client is in the folder web")
}
