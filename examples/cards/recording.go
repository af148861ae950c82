package main

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/netgen-go/netgen/examples/cards/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/inspect/recording"
	"github.com/netgen-go/netgen/runtime/world"
)

// record starts to record what a client receives, in a new file. The stop function completes the file.
func record(w *world.World, name string) (stop func() error, err error) {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	recorder, err := recording.Start(w, file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() error { return errors.Join(recorder.Close(), file.Close()) }, nil
}

// replay prints a recorded game, without waiting between its moves.
func replay(name string, out io.Writer) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	file, err := recording.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}

	playback, err := file.Play(game.Protocol, client.Config{Setup: screen{out}.setup})
	for err == nil {
		err = playback.Advance(frameTime)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
