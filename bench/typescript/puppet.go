package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
)

// packets is all that passes in one direction in one frame.
type packets struct {
	Stream    []byte   `json:"stream,omitempty"`
	Datagrams [][]byte `json:"datagrams,omitempty"`
}

// puppet is a TypeScript client in a Node process, which runs one frame for each line of its input.
type puppet struct {
	process *exec.Cmd
	input   io.WriteCloser
	output  *json.Decoder
}

func startPuppet(ctx context.Context, node scripts, channel string, tickRate int) (*puppet, error) {
	process := node.command(ctx, "node", "puppet.ts", channel, fmt.Sprint(tickRate))
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, errors.Join(err, input.Close())
	}
	return &puppet{process: process, input: input, output: json.NewDecoder(output)}, process.Start()
}

// frame gives the client what has arrived, updates it, and returns what it has sent.
func (p *puppet) frame(arrived packets) (sent packets, err error) {
	err = json.NewEncoder(p.input).Encode(arrived)
	if err == nil {
		err = p.output.Decode(&sent)
	}
	if err != nil {
		return sent, fmt.Errorf("the client has stopped, or Node is older than 24: %w", err)
	}
	return sent, nil
}

func (p *puppet) stop() error { return errors.Join(p.input.Close(), p.process.Wait()) }
