package soak

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	mathrand "math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/netgen-go/netgen/examples/rooms/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// warmUp is the time within which every bot asks for its first room.
	warmUp = 3 * time.Second
	// frameInterval is how often a bot updates its client.
	frameInterval = time.Second / 60
	// bankInterval is the least time between two of a bot's requests to bank its coins.
	bankInterval = time.Second
	// queuePatience is how long a bot waits in the queue before it asks for another room.
	queuePatience = 5 * time.Second
	// doomKey is the key of the metadata that asks a soak's server to make a room panic.
	doomKey = "doomed"
)

// These errors end a bot's stay from the bot's own side.
const (
	errStuck       protocol.Code = "STUCK"
	errTiredOfWait protocol.Code = "LEFT_THE_QUEUE"
)

// IsDoomed reports whether a bot has asked for a room to panic.
func IsDoomed(info room.Info) bool { return info.Metadata[doomKey] != "" }

// bot is a player who plays one match after another, and tells the tally what it sees.
type bot struct {
	number     int
	credential string
	random     *mathrand.Rand
	servers    *fleet
	tally      *tally

	// wantsPanic is set to make the bot's next room a doomed one.
	wantsPanic atomic.Bool
	// server is the address at which the bot last played in its current match. It is nil between matches.
	server atomic.Pointer[string]
}

func newBot(number int, seed uint64, servers *fleet, t *tally) *bot {
	random := mathrand.New(mathrand.NewPCG(seed, uint64(number)+1))
	return &bot{number: number, credential: rand.Text(), random: random, servers: servers, tally: t}
}

func (b *bot) isPlayingAt(address string) bool {
	server := b.server.Load()
	return server != nil && *server == address
}

// playUntil plays matches until lastCall is closed. It plays its last match to the end.
func (b *bot) playUntil(ctx context.Context, lastCall <-chan struct{}) {
	// The bots start at different times, so that their rounds do not all end together.
	pause := time.Duration(b.random.Int64N(int64(warmUp)))
	for sleep(ctx, pause) == nil {
		select {
		case <-lastCall:
			return
		default:
		}
		isDooming := b.wantsPanic.Swap(false)
		seen := b.visit(ctx, b.chooseRequest(isDooming), false)
		if isDooming && !seen.hasPlayed {
			b.wantsPanic.Store(true)
		}
		b.tally.noteStay(seen)
		pause = time.Duration(b.random.Int64N(int64(300 * time.Millisecond)))
	}
}

func (b *bot) chooseRequest(isDooming bool) room.Request {
	switch n := b.random.IntN(20); {
	case isDooming:
		return room.Create(game.Scramble, room.Settings{Metadata: map[string]string{doomKey: "yes"}})
	case n < 10:
		return room.QuickPlay(game.Scramble, nil)
	case n < 13:
		return room.Create(game.Scramble, room.Settings{Name: fmt.Sprintf("Room of bot %d", b.number)})
	case n < 16:
		return room.Queue(game.Scramble, room.Entry{})
	case n < 18:
		return room.QuickPlay(game.Duel, nil)
	default:
		return room.Queue(game.Duel, room.Entry{})
	}
}

// checkTotal enters a room of the bot's own, only to see which total the server loads for the bot.
func (b *bot) checkTotal(ctx context.Context) {
	seen := b.visit(ctx, room.Create(game.Duel, room.Settings{Private: true}), true)
	if !seen.hasPlayed {
		slog.Error("soak: a bot could not check its total", "bot", b.number, "error", seen.err)
		b.tally.noteUnchecked()
	}
}

// visit asks for a room, and plays until the match ends. If leavesAtOnce is true, it leaves once it has seen its total.
func (b *bot) visit(ctx context.Context, request room.Request, leavesAtOnce bool) stay {
	defer b.server.Store(nil)
	network := &tracedNetwork{}
	coins := session.Game{Protocol: game.Protocol, Client: client.Config{Input: chaseCoins, Step: game.Step}}
	options := session.Options{PlayerName: fmt.Sprintf("Bot %d", b.number), Credential: b.credential, Network: network}
	c, err := room.Join(coins, b.servers.entry(b.random), request, options)
	if err != nil {
		return stay{bot: b.number, err: err, endedAt: time.Now()}
	}
	defer func() { _ = c.Close() }() // The stay has ended already, so an error here changes nothing.

	w := witness{stay: stay{bot: b.number}, client: c, tally: b.tally}
	start := time.Now()
	frames := time.NewTicker(frameInterval)
	defer frames.Stop()
	for w.stay.err == nil && !(leavesAtOnce && w.stay.hasPlayed) {
		<-frames.C
		now := time.Now()
		c.Update(now)
		if c.Playing() {
			b.server.Store(new(network.latest))
			w.observe(now, network.latest)
		}
		w.stay.err = errors.Join(ctx.Err(), c.Err(), reasonToGiveUp(c, now.Sub(start)))
	}
	w.stay.endedAt = time.Now()
	return w.stay
}

// reasonToGiveUp returns an error if a bot has spent too long in the queue, or on a match that should have ended.
func reasonToGiveUp(c *room.Client, spent time.Duration) error {
	_, isWaiting := c.Waiting()
	switch {
	case isWaiting && spent > queuePatience:
		return errTiredOfWait
	case spent > patience:
		return errStuck
	default:
		return nil
	}
}

// chaseCoins is a bot's Input callback.
func chaseCoins(w *world.World) {
	for e := range game.StickCommand.Each(w) {
		_ = game.StickCommand.Set(e, game.Chase(w, game.RunnerChannel.Get(e))) // The entity takes the command.
	}
}
