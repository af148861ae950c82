package load

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room"
)

// player runs one bot through one visit after another. It belongs to the bot's goroutine.
type player struct {
	config *Config
	number int
	tally  *tally
	frames frameClock
	// panicked is the first panic that the bot's code has had in the current visit, or nil.
	panicked error
}

// run plays from a time until ctx is done.
func (p *player) run(ctx context.Context, start time.Time) {
	p.tally.running.Add(1)
	defer p.tally.running.Add(-1)
	for wait := time.Until(start); sleep(ctx, wait); wait = p.config.Pause + rand.N(p.config.Pause/2+1) {
		p.panicked = nil
		v := &visit{tally: p.tally, frames: &p.frames}
		err := fault.Safely(func() error { return p.play(ctx, v) })
		v.end(cmp.Or(p.panicked, err))
		if v.client != nil {
			// Closing can run the bot's callbacks. A failure to say goodbye is of no interest.
			_ = fault.Safely(v.client.Close)
		}
	}
}

// play asks for a room and plays in it. It returns why the visit ended, or nil if the run ended first.
func (p *player) play(ctx context.Context, v *visit) (err error) {
	bot := p.config.Bot(p.number)
	bot.Options.PlayerName = cmp.Or(bot.Options.PlayerName, "bot"+strconv.Itoa(p.number))
	bot.Options.OnError = p.reporter(bot.Options.OnError)
	if bot.Game.Client.OnError != nil {
		bot.Game.Client.OnError = p.reporter(bot.Game.Client.OnError)
	}

	p.frames.resume(time.Now())
	v.askedAt = p.frames.wait()
	v.client, err = room.Join(bot.Game, p.config.Address, bot.Request, bot.Options)
	if err != nil {
		return err
	}
	for now := v.askedAt; ctx.Err() == nil; now = p.frames.wait() {
		v.client.Update(now)
		v.observe(now)
		if bot.Frame != nil && v.client.Playing() {
			bot.Frame(v.client)
		}
		if err := cmp.Or(p.panicked, v.client.Err()); err != nil {
			return err
		}
		if bot.Stay > 0 && v.hasPlayed() && now.Sub(v.joinedAt) >= bot.Stay {
			return &protocol.Refusal{Code: protocol.Left, Reason: "the bot's Stay was over"}
		}
	}
	return nil
}

// reporter returns an OnError that counts errors, and passes them on to the bot's own OnError if there is one. The
// client catches a panic in Input, Step or a handler, and reports the panic in this way.
func (p *player) reporter(botOnError func(error)) func(error) {
	return func(err error) {
		if errors.Is(err, fault.ErrPanic) {
			p.panicked = cmp.Or(p.panicked, err)
		} else {
			p.tally.noteError(err)
		}
		if botOnError != nil {
			botOnError(err)
		}
	}
}
