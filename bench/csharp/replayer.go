package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const packagePath = "github.com/netgen-go/netgen/bench/csharp"

// buildReplayer generates the client and builds the C# program in a folder. It returns the path of the assembly.
func buildReplayer(ctx context.Context, dir string) (string, error) {
	found, err := exec.CommandContext(ctx, "go", "list", "-f", "{{.Dir}}", packagePath).Output()
	if err != nil {
		return "", fmt.Errorf("run this command inside the module bench: %w", err)
	}
	generated := filepath.Join(dir, "client")
	steps := [][]string{
		{"go", "tool", "netgen", "client", "csharp", "--out", generated, "--namespace", "Bench", "./game"},
		{
			"dotnet", "build", "dotnet", "--disable-build-servers", "--configuration", "Release",
			"--artifacts-path", dir, "-p:Client=" + generated, "--source", generated,
		},
	}
	for _, args := range steps {
		command := exec.CommandContext(ctx, args[0], args[1:]...)
		command.Dir = strings.TrimSpace(string(found))
		if output, err := command.CombinedOutput(); err != nil {
			return "", fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, output)
		}
	}
	return filepath.Join(dir, "bin", "Replayer", "release", "Replayer.dll"), nil
}

// pass is what the C# program measured in the frames of one replay.
type pass struct {
	Elapsed   time.Duration
	Bytes     int64
	Rollbacks int
	// Problem says how the client's state was wrong, if it was.
	Problem string
}

// replayer is the running C# program. Each line of its input is a recording to replay, or null to repeat the last.
type replayer struct {
	process *exec.Cmd
	input   io.WriteCloser
	output  *json.Decoder
	last    *recording
}

func startReplayer(ctx context.Context, assembly string) (*replayer, error) {
	process := exec.CommandContext(ctx, "dotnet", assembly)
	process.Stderr = os.Stderr
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, errors.Join(err, input.Close())
	}
	return &replayer{process: process, input: input, output: json.NewDecoder(output)}, process.Start()
}

func (r *replayer) replay(recorded *recording) (result pass, err error) {
	line := recorded
	if recorded == r.last {
		line = nil
	}
	r.last = recorded
	if err := json.NewEncoder(r.input).Encode(line); err != nil {
		return result, err
	}
	if err := r.output.Decode(&result); err != nil {
		return result, fmt.Errorf("the C# program has stopped: %w", err)
	}
	if result.Problem != "" {
		return result, errors.New(result.Problem)
	}
	return result, nil
}

func (r *replayer) stop() error { return errors.Join(r.input.Close(), r.process.Wait()) }

func replayOnce(ctx context.Context, assembly string, recorded *recording) (pass, error) {
	csharp, err := startReplayer(ctx, assembly)
	if err != nil {
		return pass{}, err
	}
	result, err := csharp.replay(recorded)
	return result, errors.Join(err, csharp.stop())
}
