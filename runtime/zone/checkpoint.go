package zone

import (
	"fmt"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// checkpointer stores the whole zone in the journal at regular intervals.
type checkpointer struct {
	// interval is the time between two checkpoints.
	interval time.Duration
	loop     *updateLoop
	core     *hooks.Zone
	journal  *journal
	lease    *lease
	players  *playerTable
	transfer *stateTransfer
	sender   *handOffSender
	receiver *handOffReceiver

	schedule throttle
	// writing is true while the journal is writing a checkpoint.
	writing bool
	// storedCount is the number of checkpoints that this server has stored.
	storedCount uint64
	// storedTick is the tick of the last checkpoint that this server has stored.
	storedTick world.Tick
}

// update starts a checkpoint if one is due.
func (c *checkpointer) update() {
	if !c.writing && c.schedule.due(c.loop.now, c.interval) {
		c.store(func() {})
	}
}

// storeSoon makes the next checkpoint due at once.
func (c *checkpointer) storeSoon() { c.schedule.reset() }

// storeLastAndRelease stores the final state of a zone whose server is stopping, and then gives up the lease.
// It is called in every update until the server has stopped.
func (c *checkpointer) storeLastAndRelease() {
	if c.writing || c.lease.isReleasing() {
		return
	}
	c.store(func() {
		c.lease.release()
		c.lease.renewSoon()
	})
}

// store writes the zone as it is now to the journal, and then calls onStored.
func (c *checkpointer) store(onStored func()) {
	tick := c.core.Tick()
	encoded, err := c.encode()
	if err != nil {
		err = fmt.Errorf("the checkpoint: %w", err)
		// A failure ends the server if this is the zone's first checkpoint, or the final one of a stopping server.
		if c.loop.stopping || !c.journal.hasCheckpoint {
			c.loop.err = err
		} else {
			c.loop.report("storing the zone", err)
		}
		return
	}
	c.writing = true
	c.journal.writeCheckpoint(encoded, func() {
		c.writing = false
		c.storedCount++
		c.storedTick = tick
		c.lease.markReady()
		onStored()
	})
}

// encode returns a checkpoint of the zone as it is now. Entities and players that are being handed off go in the
// checkpoint's Outbox and not in its Cargo, because the journal already lists them as leaving.
func (c *checkpointer) encode() ([]byte, error) {
	checkpoint := record.Checkpoint{
		Tick:    c.core.Tick(),
		LastID:  c.core.LastID(),
		Serial:  c.sender.lastSerial,
		OwnOnly: c.core.OwnOnly(),
	}
	stayingPlayers := slices.DeleteFunc(c.core.Residents(), c.sender.isMovingHome)
	var err error
	checkpoint.Outbox, err = c.sender.exportOutbox()
	if err != nil {
		return nil, err
	}
	checkpoint.Inboxes = c.receiver.inboxes.export()
	checkpoint.Entered = c.players.exportUsedTickets()
	c.transfer.forgetDespawned()
	var stayingEntities []world.ID
	for e := range c.core.Entities() {
		if !c.sender.isLeaving(e.ID()) {
			stayingEntities = append(stayingEntities, e.ID())
		}
	}
	checkpoint.Cargo, err = c.transfer.export(stayingEntities, stayingPlayers, forStorage)
	if err != nil {
		return nil, err
	}
	return record.Encode(record.CheckpointCodec, checkpoint)
}
