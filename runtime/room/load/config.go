package load

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/session"
)

const (
	// MaxBots is the most bots in one run.
	MaxBots = 20_000
	// MaxDuration is the longest that a run may last.
	MaxDuration = 24 * time.Hour
	// MaxFrameRate is the most frames that a bot may run in a second.
	MaxFrameRate = 1000
)

// Config describes a run. Address, Bots, Duration and Bot are required.
type Config struct {
	// Address is the server's address, as for [room.Join]. It has no default. Use only a server of your own.
	Address string
	// Bots is how many bots play at once. It is at most [MaxBots].
	Bots int
	// Duration is how long the run lasts, including the time in which the bots start. It is at most [MaxDuration].
	Duration time.Duration
	// Bot describes the bot that has a number, from 0 to Bots-1. It is called each time that the bot asks for a room.
	// Each bot has a goroutine of its own, so the function must be safe for concurrent use.
	Bot func(n int) Bot

	// Ramp is how many bots start in each second. The default is 100.
	Ramp int
	// FrameRate is how many times a second each bot is updated. The default is 60, and the most is [MaxFrameRate].
	FrameRate int
	// Pause is how long a bot waits to ask again after it was refused or has left a room. Each wait is lengthened at
	// random by up to a half, so that bots which were refused together do not return together. The default is a second.
	Pause time.Duration
	// Progress is sent one line every second, if it is set.
	Progress io.Writer
}

// Bot describes one visit to a room. Game and Request are required.
type Bot struct {
	// Game is the game as a player has it. The Input function of its Client is what makes the bot play.
	Game session.Game
	// Request says which room the bot wants.
	Request room.Request
	// Options is as for [room.Join]. The default PlayerName is "bot" and the bot's number.
	Options session.Options
	// Frame, if set, is called after each update in which the bot is playing. It may close the client to leave.
	Frame func(c *room.Client)
	// Stay is how long the bot plays before it leaves the room. By default it stays until the match or the run ends.
	Stay time.Duration
}

// complete fills in the defaults, and returns an error if the config is out of bounds.
func (c *Config) complete() error {
	c.Ramp = cmp.Or(c.Ramp, 100)
	c.FrameRate = cmp.Or(c.FrameRate, 60)
	c.Pause = cmp.Or(c.Pause, time.Second)
	if c.Progress == nil {
		c.Progress = io.Discard
	}

	switch {
	case c.Address == "":
		return errors.New("the config has no Address")
	case c.Bot == nil:
		return errors.New("the config has no Bot function")
	case c.Bots < 1 || c.Bots > MaxBots:
		return fmt.Errorf("the config's Bots is %d; it must be from 1 to %d", c.Bots, MaxBots)
	case c.Duration <= 0 || c.Duration > MaxDuration:
		return fmt.Errorf("the config's Duration is %v; it must be over 0 and at most %v", c.Duration, MaxDuration)
	case c.FrameRate < 0 || c.FrameRate > MaxFrameRate:
		return fmt.Errorf("the config's FrameRate is %d; it must be from 1 to %d", c.FrameRate, MaxFrameRate)
	case c.Pause < 0 || c.Pause > MaxDuration:
		return fmt.Errorf("the config's Pause is %v; it must be from 0 to %v", c.Pause, MaxDuration)
	case c.Ramp < 0:
		return fmt.Errorf("the config's Ramp is %d; it cannot be negative", c.Ramp)
	case c.startOf(c.Bots-1) >= c.Duration:
		return fmt.Errorf("%d bots cannot start within %v at %d a second; raise the config's Ramp or Duration",
			c.Bots, c.Duration, c.Ramp)
	default:
		return nil
	}
}

// startOf returns how long after the start of the run a bot starts.
func (c *Config) startOf(n int) time.Duration {
	return time.Duration(n) * time.Second / time.Duration(c.Ramp)
}

func (c *Config) frame() time.Duration { return time.Second / time.Duration(c.FrameRate) }
