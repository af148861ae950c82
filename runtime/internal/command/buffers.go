// Package command holds the commands that drive entities, one for each tick: those that have arrived early, the one
// that is current, and those that a client keeps for a replay. A press in a command that comes late still runs: see
// [Buttons].
package command

import (
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/roster"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// repeatFor is how long the server repeats an entity's last command while later commands are missing.
const repeatFor = 250 * time.Millisecond

// Buffers holds the commands of all the entities in one world.
type Buffers struct {
	// Tables lists the tables whose channels stand for commands. An entity takes a command if it has a cell there.
	Tables []*entity.Table
	// Early holds the commands for entities that are on their way from another zone.
	Early Early

	clock  *timeline.Clock
	roster *roster.Roster
	store  *entity.Store
	cells  entity.PerCell[cellInput]
	// coders holds a coder for each command, by table number. An element is nil until it is first needed.
	coders []*rpc.Coder
	// turns holds what finds the turning points of each command, by table number. An element is nil until it is first
	// needed.
	turns []*TurningPoints
	// lags holds, for each player, the [message.Command.Lag] of the player's command that last became current.
	lags map[protocol.Peer]uint16
}

// cellInput is the commands of one entity.
type cellInput struct {
	input Input
	// transfers is the entity's [entity.Entity.Transfers] when input was last used. If the count has changed since, the
	// entity has a new owner, who starts with no commands.
	transfers uint32
	// current and previous are the memory for the unpacked values that gameplay is given.
	current, previous erased.Value
}

// NewBuffers returns the buffers for the entities of a store.
func NewBuffers(store *entity.Store, clock *timeline.Clock, players *roster.Roster) *Buffers {
	b := &Buffers{
		clock:  clock,
		roster: players,
		store:  store,
		coders: make([]*rpc.Coder, len(store.Tables)),
		turns:  make([]*TurningPoints, len(store.Tables)),
		lags:   map[protocol.Peer]uint16{},
	}
	b.cells.Reset = b.resetCell
	for _, table := range store.Tables {
		if table.Channel.Command != nil {
			b.Tables = append(b.Tables, table)
		}
	}
	return b
}

// resetCell prepares the commands of a cell that is new, or that has a new owner.
func (b *Buffers) resetCell(data *cellInput, c *entity.Cell) {
	data.input.reset()
	// A client that loses an entity and soon regains it may still be repeating presses that have run already.
	data.input.newest.tick = b.clock.Tick
	data.transfers = c.Entity.Transfers
	if data.current == nil {
		data.current = c.Channel.Command.New()
		data.previous = c.Channel.Command.New()
	}
}

func (b *Buffers) dataOf(c *entity.Cell) *cellInput {
	data := b.cells.Of(c)
	if data.transfers != c.Entity.Transfers {
		b.resetCell(data, c)
	}
	return data
}

// Input returns the commands for a cell of one of the Tables.
func (b *Buffers) Input(c *entity.Cell) *Input { return &b.dataOf(c).input }

// Coder returns the coder for the command of one of the Tables.
func (b *Buffers) Coder(table *entity.Table) *rpc.Coder {
	if b.coders[table.Number] == nil {
		b.coders[table.Number] = rpc.NewCoder(table.Channel.Command)
	}
	return b.coders[table.Number]
}

// TurningPoints returns what finds the turning points among the commands of one of the Tables.
func (b *Buffers) TurningPoints(table *entity.Table) *TurningPoints {
	if b.turns[table.Number] == nil {
		b.turns[table.Number] = &TurningPoints{buttons: ButtonsOf(table.Channel.Command.Shape)}
	}
	return b.turns[table.Number]
}

// Check returns a refusal if some lanes stand for a command that is not valid.
func (b *Buffers) Check(table *entity.Table, lanes []uint32) error {
	coder := b.Coder(table)
	copy(coder.State.Lanes, lanes)
	return coder.Check()
}

// Current returns the cell's [Input.Current] as a value, which lasts until the next call for the same cell.
func (b *Buffers) Current(c *entity.Cell) erased.Value {
	data := b.dataOf(c)
	b.unpack(c.Table, data.current, data.input.Current)
	return data.current
}

// Previous returns the cell's [Input.Previous] as a value, which lasts until the next call for the same cell.
func (b *Buffers) Previous(c *entity.Cell) erased.Value {
	data := b.dataOf(c)
	b.unpack(c.Table, data.previous, data.input.Previous)
	return data.previous
}

func (b *Buffers) unpack(table *entity.Table, v erased.Value, lanes []uint32) {
	coder := b.Coder(table)
	coder.Type.Clear(v)
	if lanes != nil {
		copy(coder.State.Lanes, lanes)
		_ = coder.Type.Unpack(v, &coder.State, wire.Whole) // a command is checked before it is stored
	}
}

// Controlled visits the command cells of the entities whose commands this machine makes.
func (b *Buffers) Controlled(yield func(*entity.Cell) bool) {
	for _, table := range b.Tables {
		for c := range table.All {
			if b.roster.Controls(c.Entity.Owner) && !yield(c) {
				return
			}
		}
	}
}

// Advance makes each entity's command for the clock's tick current. The server calls it before each Step.
func (b *Buffers) Advance() {
	tick := b.clock.Tick
	repeatTicks := b.clock.Ticks(repeatFor)
	for _, table := range b.Tables {
		turns := b.TurningPoints(table)
		for c := range table.All {
			input := b.Input(c)
			if b.roster.Controls(c.Entity.Owner) {
				input.Put(tick, message.Command{Lanes: input.Intent})
			}
			if next := input.advance(tick, repeatTicks, turns); next != nil {
				// A command that runs late was aimed at a world that is that much further in the past.
				lateness := min(tick-min(next.tick, tick), limits.CommandWindow)
				b.lags[c.Entity.Owner] = min(next.lag+uint16(lateness)*message.LagUnits, message.MaxLag)
			}
		}
	}
}

// Lag returns how many ticks in the past a player was seeing other entities when they made their current commands.
func (b *Buffers) Lag(player protocol.Peer) float64 {
	return float64(b.lags[player]) / message.LagUnits
}

// ForgetLag drops the lag of a player who has left the game.
func (b *Buffers) ForgetLag(player protocol.Peer) { delete(b.lags, player) }

// ForgetCommands drops the commands that a player has sent. Call it when their connection ends,
// because a new connection may number its ticks differently.
func (b *Buffers) ForgetCommands(player protocol.Peer) {
	b.Early.Forget(player)
	for _, e := range b.store.Owned(player) {
		for _, c := range e.Cells {
			if data := b.cells.Lookup(c); data != nil {
				data.input.reset()
			}
		}
	}
}
