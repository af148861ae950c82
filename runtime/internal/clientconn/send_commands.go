package clientconn

import (
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/command"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// repeatedCommands is the least number of earlier commands that are sent again with each batch of new commands, in case
// a datagram was lost.
const repeatedCommands = 2

// commandSender sends the commands of the player's entities.
type commandSender struct {
	// run and encoder are scratch memory.
	run     message.CommandRun
	encoder message.CommandEncoder
}

// shortestRun returns how many ticks of commands fit in one datagram for the player's largest type of command, and
// whether the player has any commands to send.
func shortestRun(commands *command.Buffers) (length int, hasCommands bool) {
	length = message.MaxRecent
	for cell := range commands.Controlled {
		length = min(length, message.MaxRunLength(cell.Channel.Command.Shape))
		hasCommands = true
	}
	return length, hasCommands
}

// write writes the commands that have not been sent, up to tick newest, and repeats the previous batch of commands. It
// leaves the last datagram unsent, so that RPC frames can be added to it.
func (cs *commandSender) write(to *sender, commands *command.Buffers, newest protocol.Tick, schedule *sendSchedule) {
	runLength, hasCommands := shortestRun(commands)
	if !hasCommands {
		return
	}
	repeated := max(schedule.previousTicks, repeatedCommands)
	// After a long pause between two updates, more commands can be waiting than fit in one datagram. The older commands
	// are then sent first, in datagrams of their own.
	for unsent := min(schedule.unsentTicks, limits.CommandWindow); unsent > 0; {
		to.endDatagram(nil)
		count := min(unsent, runLength)
		unsent -= count
		cs.writeRuns(to, commands, newest-protocol.Tick(unsent), count+repeated)
	}
}

// writeRuns writes each entity's commands for consecutive ticks, in as many datagrams as they need. The last argument
// is the final tick, and wanted is the most commands to write for one entity.
func (cs *commandSender) writeRuns(to *sender, commands *command.Buffers, last protocol.Tick, wanted int) {
	for cell := range commands.Controlled {
		if !cs.encode(to, cell, last, wanted) {
			continue
		}
		if !to.datagram.HasRoomFor(&cs.encoder) {
			to.endDatagram(nil)
		}
		to.beginDatagram(last)
		to.datagram.AddCommands(&cs.encoder)
	}
}

// encode encodes one entity's commands for consecutive ticks that end with the tick newest. The wanted argument is the
// most such commands to encode. It reports false if the entity has no command for that tick.
func (cs *commandSender) encode(to *sender, cell *entity.Cell, newest protocol.Tick, wanted int) bool {
	commands := to.conn.session.World.Commands
	input := commands.Input(cell)
	shape := cell.Channel.Command.Shape
	wanted = min(wanted, message.MaxRunLength(shape))
	count := 0
	for count < wanted && input.At(newest-protocol.Tick(count)).Lanes != nil {
		count++
	}
	if count == 0 {
		return false
	}
	firstRecent := newest - protocol.Tick(count-1)

	run := &cs.run
	*run = message.CommandRun{
		Entity:   cell.Entity.ID,
		Number:   slices.Index(commands.Tables, cell.Table),
		Commands: run.Commands[:0],
	}
	add := func(tick protocol.Tick) {
		c := input.At(tick)
		c.Age = newest - tick
		run.Commands = append(run.Commands, c)
	}
	if to.conn.version >= message.Version2 {
		// Repeat each press that the server may lack, however many datagrams have been lost.
		heard := max(to.heardUpTo, newest-min(newest, limits.CommandWindow-1))
		turns := commands.TurningPoints(cell.Table).Between(input, input.At(heard).Lanes, heard, firstRecent)
		run.Earlier = min(len(turns), message.MaxEarlier(shape, count))
		for _, tick := range turns[len(turns)-run.Earlier:] {
			add(tick)
		}
	}
	for tick := firstRecent; tick <= newest; tick++ {
		add(tick)
	}
	cs.encoder.Encode(to.conn.version, run, shape)
	return true
}
