//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/alecthomas/kong"

	"github.com/netgen-go/netgen/bench/internal/rig"
)

const (
	maxPlayingRooms = 5000
	maxPresentRooms = 15_000
	// setUpTimeout is the time that a measurement is allowed, on top of the time that it measures for.
	setUpTimeout = 3 * time.Minute
)

type options struct {
	Only      []string      `enum:"playing,idle,joins" default:"playing,idle,joins" help:"What to measure."`
	Rooms     int           `default:"1000" help:"How many rooms play, or are idle."`
	TickRates []int         `default:"60,30" help:"The ticks and commands a second of the rooms that play."`
	Present   []int         `default:"1000,10000" help:"The numbers of rooms among which joins are measured."`
	Targets   int           `default:"100" help:"How many rooms of four are filled in one round of joins."`
	Rounds    int           `default:"9" help:"How many rounds of joins a median is taken over."`
	For       time.Duration `default:"10s" help:"How long playing rooms and idle rooms are measured for."`
	WarmUp    time.Duration `default:"3s" help:"How long full rooms play before they are measured or left."`
	Profile   string        `type:"existingdir" placeholder:"DIR" help:"Write CPU profiles here."`
	JSON      bool          `help:"Print JSON and not tables."`

	// The command starts copies of itself, and tells them what to do with these flags.
	Role string `hidden:"" enum:"measurer,playing,fresh,used,joins" default:"measurer"`
	Case int    `hidden:"" help:"The index of the tick rate, or of the number of rooms that are present."`
}

// Validate is called by kong.
func (o options) Validate() error {
	switch {
	case o.Rooms < 1 || o.Rooms > maxPlayingRooms:
		return fmt.Errorf("--rooms must be from 1 to %d", maxPlayingRooms)
	case slices.ContainsFunc(o.TickRates, func(rate int) bool { return rate < 10 || rate > 120 }):
		return errors.New("--tick-rates must be from 10 to 120")
	case o.Targets < 1 || o.Targets > 200:
		return errors.New("--targets must be from 1 to 200")
	case slices.ContainsFunc(o.Present, func(n int) bool { return n < o.Targets || n > maxPresentRooms }):
		return fmt.Errorf("--present must be from --targets to %d", maxPresentRooms)
	case o.Rounds < 1 || o.Rounds > 50:
		return errors.New("--rounds must be from 1 to 50")
	case o.For < time.Second || o.For > 10*time.Minute:
		return errors.New("--for must be from 1s to 10m")
	case o.WarmUp < 0 || o.WarmUp > 10*time.Second:
		return errors.New("--warm-up must be from 0s to 10s")
	}
	return nil
}

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Name("rooms"))
	if opts.Role == "measurer" {
		command.FatalIfErrorf(measureAll(opts))
	} else {
		command.FatalIfErrorf(measureOne(opts))
	}
}

// measureOne is a child's process. It makes one measurement, and reports the result.
func measureOne(opts options) error {
	ctx, cancel := context.WithTimeout(context.Background(), setUpTimeout+opts.For)
	defer cancel()
	switch opts.Role {
	case "playing":
		return report(measurePlaying(ctx, opts, opts.TickRates[opts.Case]))
	case "joins":
		return report(measureJoins(ctx, opts, opts.Present[opts.Case]))
	default:
		return report(measureIdle(ctx, opts, opts.Role == "used"))
	}
}

func report[T any](result T, err error) error {
	if err != nil {
		return err
	}
	return rig.Report(result)
}

func measureAll(opts options) error {
	var all results
	var err error
	if slices.Contains(opts.Only, "playing") {
		all.Playing, err = runChildren[playingResult](opts, slices.Repeat([]string{"playing"}, len(opts.TickRates)))
	}
	if err == nil && slices.Contains(opts.Only, "idle") {
		all.Idle, err = runChildren[idleResult](opts, []string{"fresh", "used"})
	}
	if err == nil && slices.Contains(opts.Only, "joins") {
		all.Joins, err = runChildren[joinsResult](opts, slices.Repeat([]string{"joins"}, len(opts.Present)))
	}
	switch {
	case err != nil:
		return err
	case opts.JSON:
		return json.NewEncoder(os.Stdout).Encode(all)
	default:
		return all.print(os.Stdout)
	}
}

// runChildren runs a child for each role in turn, so that no measurement inherits the heap of another.
func runChildren[T any](opts options, roles []string) ([]T, error) {
	measured := make([]T, len(roles))
	for i, role := range roles {
		ctx, cancel := context.WithTimeout(context.Background(), 2*setUpTimeout+opts.For)
		cmd := rig.Self(ctx, slices.Concat(os.Args[1:], []string{"--role", role, "--case", strconv.Itoa(i)})...)
		cmd.Stderr = os.Stderr
		output, err := cmd.Output()
		cancel()
		if err == nil {
			err = json.Unmarshal(output, &measured[i])
		}
		if err != nil {
			return nil, fmt.Errorf("measuring %s: %w", role, err)
		}
	}
	return measured, nil
}
