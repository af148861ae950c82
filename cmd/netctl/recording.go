package main

import (
	"fmt"
	"io"
	"os"

	"github.com/netgen-go/netgen/runtime/inspect/recording"
)

// recordingFile holds the file argument of the commands that read a recording.
type recordingFile struct {
	File string `arg:"" type:"existingfile" help:"The recording."`
}

// printRecordingCommand implements "netctl recording print".
type printRecordingCommand struct{ recordingFile }

func (c *printRecordingCommand) Run(env environment) error {
	return c.print(env, (*recording.File).WriteJSON)
}

// bandwidthCommand implements "netctl recording bandwidth".
type bandwidthCommand struct{ recordingFile }

func (c *bandwidthCommand) Run(env environment) error {
	return c.print(env, (*recording.File).WriteBandwidth)
}

// print opens the recording and prints it with the format function. It warns if the recording is incomplete.
func (r recordingFile) print(env environment, format func(*recording.File, io.Writer) error) error {
	file, err := os.Open(r.File)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	recorded, err := recording.Open(file, info.Size())
	if err == nil {
		err = format(recorded, env.stdout)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.File, err)
	}
	if !recorded.Complete() {
		const warning = "netctl: %s is cut short or damaged, and was read to its last whole tick, at %v\n"
		fmt.Fprintf(env.stderr, warning, r.File, recorded.Duration())
	}
	return nil
}
