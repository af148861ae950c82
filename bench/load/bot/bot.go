// Package bot is a client that costs a server what a real client costs, and costs its own machine very little.
//
// A bot joins as a real client. Once that client has an entity to steer, the bot takes over its connection. The bot
// then sends acknowledgements and commands as docs/wire.md specifies, but reads only the headers of what it receives.
//
//net:layer adapter
package bot

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// Tick is the length of a tick at the server's default rate.
const Tick = time.Second / 60

// minLead is how many ticks early a bot's commands should reach the server.
const minLead = 1

// Game is a game with one command, which each player sends for one entity.
// The bots of one Game share scratch memory, so they must all be updated from the same goroutine.
type Game struct {
	// RoomKind, if set, is the kind of room that the bots ask for by quick play. Otherwise they join a plain server.
	RoomKind string
	// Tick is the length of the server's tick. [NewGame] sets it to [Tick].
	Tick time.Duration

	protocol *world.Protocol
	// steered returns the entity that a client sends commands for, or 0 if the client has none yet.
	steered  func(*world.World) world.ID
	commands commandWriter
	// datagram is scratch memory for the datagram that is being sent.
	datagram wire.Writer
}

// NewGame describes a game to its bots. The layout is that of the command's codec, and input returns the command for an
// entity and a tick.
func NewGame[T any](
	protocol *world.Protocol, command *world.Command[T], layout *wire.Layout[T], input func(world.ID, world.Tick) T,
) *Game {
	steered := func(w *world.World) world.ID {
		for e := range command.Each(w) {
			return e.ID()
		}
		return 0
	}
	return &Game{Tick: Tick, protocol: protocol, steered: steered, commands: newCommandWriter(layout, input)}
}

// joiner is a real client, of a plain server or of a room.
type joiner interface {
	Update(now time.Time)
	Err() error
}

// Bot is one player.
type Bot struct {
	game *Game
	conn *trackedConn
	// joiner is the real client that joins the game. It is nil once the bot has taken over.
	joiner joiner
	// entity is what the bot steers. It is 0 while the bot is joining.
	entity world.ID
	// tick is the tick of the newest command that has been sent.
	tick world.Tick
	// tickedAt is the time of the update that sent that command.
	tickedAt time.Time
	// sent counts the datagrams that the bot has sent since it took over.
	sent int
	err  error
}

// Join starts to connect a bot, and returns at once.
func (g *Game) Join(dialer transport.Dialer) (b *Bot, err error) {
	b = &Bot{game: g, conn: &trackedConn{Conn: dialer.Dial(), dialer: dialer}}
	config := client.Config{Input: func(w *world.World) {
		b.entity = g.steered(w)
		b.tick = w.Tick()
	}}
	if g.RoomKind != "" {
		b.joiner, err = g.joinRoom(b.conn, config)
		return b, err
	}
	plain, err := client.New(g.protocol, config)
	if err != nil {
		return nil, err
	}
	plain.Connect(b.conn)
	b.joiner = plain
	return b, nil
}

// Joining reports whether the bot is still waiting for an entity to steer.
func (b *Bot) Joining() bool { return b.joiner != nil && b.err == nil }

// Err returns why the bot's connection has ended, or nil if it has not.
func (b *Bot) Err() error { return b.err }

// Sent returns how many datagrams the bot has sent since it joined.
func (b *Bot) Sent() int { return b.sent }

// Snapshots returns how many different snapshots have reached the bot.
func (b *Bot) Snapshots() int { return b.conn.datagrams.snapshots }

// Update reads what has arrived, and sends one datagram with the commands that are due. The times of two updates
// should be a whole number of ticks apart.
func (b *Bot) Update(now time.Time) {
	switch {
	case b.err != nil:
	case b.joiner != nil:
		b.join(now)
	default:
		b.receive()
		b.send(now)
	}
}

func (b *Bot) join(now time.Time) {
	b.joiner.Update(now)
	b.err = b.joiner.Err()
	if b.entity != 0 {
		b.joiner = nil
		b.tickedAt = now
	}
}

func (b *Bot) receive() {
	if _, err := b.conn.Receive(); err != nil {
		b.err = fmt.Errorf("the connection has ended: %w", err)
	}
	for b.conn.ReceiveDatagram() != nil {
		continue
	}
}

func (b *Bot) send(now time.Time) {
	due := int(now.Sub(b.tickedAt).Round(b.game.Tick) / b.game.Tick)
	if due <= 0 {
		return
	}
	// A real client also slows down when its commands come too early. On loopback, a bot has no need to.
	if b.conn.datagrams.takeTooLate() {
		due++
	}
	b.tick += world.Tick(due)
	b.tickedAt = now

	w := &b.game.datagram
	w.Reset()
	hasAck := b.conn.writeAck(w)
	writeSimulation(w, b.tick, hasAck)
	b.game.commands.write(w, b.entity, b.tick, due)
	w.Bool(false) // no RPC frames
	b.conn.SendDatagram(w.Bytes())
	b.sent++
}
