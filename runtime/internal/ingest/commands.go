package ingest

import (
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/command"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// commandReceiver stores one client's commands, and tells the client how early they arrive.
type commandReceiver struct {
	receiver *Receiver
	// timed says that the client's build has commands or prediction, so its datagrams carry its tick.
	timed bool
	// tables holds one table for each command type that the client's build has, by the client's number.
	tables []*entity.Table
	// shapes holds the shape of each of those commands.
	shapes []*wire.Shape
	// newestTick is the highest tick that any of the client's datagrams has carried.
	newestTick protocol.Tick
	restarts   restarts
}

func newCommandReceiver(r *Receiver) commandReceiver {
	channels := r.conn.Terms.Channels
	c := commandReceiver{receiver: r, timed: r.world.IsTimed(channels)}
	for _, table := range r.world.Commands.Tables {
		if channels.Knows(table.Number) {
			c.tables = append(c.tables, table)
			c.shapes = append(c.shapes, table.Channel.Command.Shape)
		}
	}
	return c
}

// receive stores the commands of a datagram. It also notes how early they came, so that the client can adjust its
// clock.
func (c *commandReceiver) receive(d *message.ClientDatagram) {
	r := c.receiver
	isCurrent, hasJumped := c.restarts.follow(d.Restarts, d.Ack.Newest, r.world.Clock.Tick)
	if !isCurrent {
		return
	}
	if hasJumped {
		c.newestTick = d.Tick
	}
	r.client.SetPredicts(d.Predicts)

	// The report is about the oldest command that is new to the server. Lost datagrams make that command later,
	// so a client on a lossy link learns to run further ahead.
	oldestNew := d.Tick
	hasNew := false
	for i := range d.Runs {
		run := &d.Runs[i]
		table := c.tables[run.Number]
		r.intake.noteInput(table.Channel.Name, run.Bits)
		input := c.inputFor(table, run.Entity, d.Tick)
		if input == nil {
			continue
		}
		input.Restart(d.Restarts, r.world.Clock.Tick, r.world.Commands.TurningPoints(table))
		for j, received := range run.Commands {
			tick := d.Tick - received.Age
			if received.Age > d.Tick || input.Has(tick) {
				continue
			}
			c.store(table, run.Entity, input, tick, received)
			// An earlier command is new only after a burst of loss, which running further ahead would not make up for.
			if j >= run.Earlier {
				oldestNew = min(oldestNew, tick)
				hasNew = true
			}
		}
	}

	// A tick that is far behind the newest means that the client's clock has jumped back.
	behind := int64(c.newestTick - d.Tick)
	overtaken := behind > 0 && behind < limits.CommandWindow
	if !overtaken {
		c.newestTick = d.Tick
	} else if !hasNew {
		return // no tick was waiting for this datagram, so its lateness does not matter
	}
	clock := &r.world.Clock
	lead := int64(oldestNew - clock.Tick)
	if r.client.ReportTiming(oldestNew, lead) {
		r.conn.Stats.Cushion = time.Duration(lead) * time.Second / time.Duration(clock.TickRate)
	}
}

// inputFor returns where to store a run of commands whose newest is for the given tick, or nil to ignore the run.
func (c *commandReceiver) inputFor(table *entity.Table, id protocol.ID, newest protocol.Tick) *command.Input {
	r := c.receiver
	cell := r.cellOf(table, id)
	seen := r.sees(cell)
	lead := int64(newest - r.world.Clock.Tick)
	switch {
	case lead >= limits.CommandWindow:
		r.conn.Link.Refuse(table.Channel.Name, protocol.TickTooFar)
	case lead <= -limits.CommandWindow:
		r.conn.Link.Refuse(table.Channel.Name, protocol.TickTooOld)
	case !seen && r.world.Zone != nil:
		return r.inputForUnseen(table, id)
	case !seen:
		// The entity was despawned while the command was on its way.
	case cell.Entity.Owner != r.conn.Player:
		r.world.RPC.Refusals[protocol.NotOwner]++
	default:
		return r.world.Commands.Input(cell)
	}
	return nil
}

// store validates one command, and stores it for its tick.
func (c *commandReceiver) store(
	table *entity.Table, id protocol.ID, input *command.Input, tick protocol.Tick, received message.Command,
) {
	r := c.receiver
	err := fault.Safely(func() error { return r.world.Commands.Check(table, received.Lanes) })
	switch {
	case err != nil:
		// Record that the tick has no valid command, so that the command's repeats in later datagrams are not refused
		// again.
		input.Put(tick, message.Command{Lag: received.Lag})
		// Every zone gets the command, and only the one that has the entity tells the client.
		if r.world.Entities.Find(id) != nil {
			r.conn.Link.Refuse(table.Channel.Name, err)
		}
	case int64(tick-r.world.Clock.Tick) < 0:
		r.conn.Stats.LateCommands++
		r.conn.Totals.LateCommands++
		input.PutLate(tick, received)
	default:
		input.Put(tick, received)
	}
}
