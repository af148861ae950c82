package replicate

import (
	"cmp"
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/predict"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// predictedState is the server's record of the entities that one client predicts. A replay must start from the same
// moment for every entity, so each snapshot has a state of its own, and the client uses only a state that it has whole.
//
// For each snapshot, [Client.listPredicted] lists the entities that the client should predict, and
// [encoder.renewPredictedState] chooses those that fit and encodes their changes.
type predictedState struct {
	// whole takes the place of the other fields if the client speaks wire version 1.
	whole wholeState

	// timed says that the client's build has commands or prediction. If it has neither, it is sent no state.
	timed bool
	// predicts is which entities the client last said that it predicts.
	predicts message.Predicts
	// wanted lists the slots that the client should predict in this snapshot, in rising order.
	wanted []int32
	// members lists the slots that are in the latest state, and those that have left it and may still be in a baseline.
	// It is in order of slot.
	members []member
	// acked is the newest snapshot whose state the client has reported having whole.
	acked timeline.Snapshot
	// changedAt is the last snapshot whose state may differ from the state before.
	changedAt timeline.Snapshot
	// encoded holds the changes for snapshot encodedAt.
	encoded   []byte
	encodedAt timeline.Snapshot
	// limit is the most bytes of changes that the last snapshot allowed. It falls at once and rises slowly, because an
	// entity jumps on the screen whenever it joins or leaves the state.
	limit    int
	shortage shortage
}

// member is a slot that is, or lately was, in a client's predicted state.
type member struct {
	slot int32
	// peakBits is the largest that the entity's changes have lately been. It falls by one with each snapshot.
	peakBits int32
	// since is the snapshot from which every state has had the slot's entity, with its present owner and channels.
	since timeline.Snapshot
	// leftAt is the first snapshot whose state did not have the slot. It is zero while the slot is in the state.
	leftAt timeline.Snapshot
}

// baseline returns the state that the changes of snapshot now are from, or zero if there is none.
func (p *predictedState) baseline(now timeline.Snapshot) timeline.Snapshot {
	if now-p.acked >= limits.History {
		return 0
	}
	return p.acked
}

// isUnchanged reports whether the client's newest state, whichever that is, must equal the latest state.
func (p *predictedState) isUnchanged() bool { return p.acked >= p.changedAt }

// has reports whether a slot is in the latest state.
func (p *predictedState) has(slot int) bool {
	at, found := slices.BinarySearchFunc(p.members, int32(slot), func(m member, slot int32) int {
		return cmp.Compare(m.slot, slot)
	})
	return found && p.members[at].leftAt == 0
}

// SetPredicts notes which entities the client says that it predicts.
func (c *Client) SetPredicts(predicts message.Predicts) { c.predicted.predicts = predicts }

// listPredicted fills c.predicted.wanted, and captures the values of those entities. Encoders may not change anything
// that they share, so this runs before them.
func (c *Client) listPredicted(values *exactValues) {
	p := &c.predicted
	p.wanted = p.wanted[:0]
	if c.terms.Version == message.Version1 || !c.join.reviewed {
		return
	}
	for slot := range c.slots.predictable.All() {
		v := &c.slots.views[slot]
		if !c.shouldPredict(v) {
			continue
		}
		sendable := true
		for cell := range v.predictedCells {
			values.capture(cell)
			sendable = sendable && !values.cells.Lookup(cell).unsendable
		}
		if sendable {
			p.wanted = append(p.wanted, int32(slot))
		}
	}
}

func (c *Client) shouldPredict(v *view) bool {
	var reconciled, relayed bool
	for cell := range v.predictedCells {
		reconciled = reconciled || cell.Channel.Reconciled()
		relayed = relayed || cell.Channel.Relayed
	}
	if v.fields.Owner() {
		return reconciled && c.predicted.predicts != message.PredictsNothing
	}
	return reconciled && c.predicted.predicts == message.PredictsAll && c.policy.ForEveryone(v.entity, relayed)
}

// predictedCells visits the cells that go in the client's predicted state, if the entity does. A player is not sent
// their own commands.
func (v *view) predictedCells(yield func(*entity.Cell) bool) {
	for cell := range v.cells {
		isSent := cell.Channel.Reconciled() || cell.Channel.Relayed && !v.fields.Owner()
		if isSent && !yield(cell) {
			return
		}
	}
}

// predictedEntity returns what introduces the view's entity in the predicted state of snapshot now.
func (v *view) predictedEntity(now timeline.Snapshot) message.PredictedEntity {
	teleportAge := now - v.entity.TeleportedAt
	return message.PredictedEntity{
		ID:          v.entity.ID,
		Own:         v.fields.Owner(),
		Parent:      v.parent,
		Teleported:  v.entity.TeleportedAt != 0 && teleportAge < limits.History,
		TeleportAge: teleportAge,
	}
}

// predictedBytes returns how many bytes the client's predicted state adds to snapshot now.
func (c *Client) predictedBytes(now timeline.Snapshot) int {
	switch {
	case c.terms.Version == message.Version1:
		return c.predicted.whole.size()
	case c.predicted.encodedAt == now && !c.predicted.isUnchanged():
		return len(c.predicted.encoded)
	default:
		return 0
	}
}

// predictedPiece returns the piece of the predicted state for one of the datagrams of snapshot now.
func (c *Client) predictedPiece(now timeline.Snapshot, datagram int) message.PredictedPiece {
	switch {
	case c.terms.Version == message.Version1 && datagram == 0:
		return c.predicted.whole.piece()
	case c.predicted.encodedAt != now:
		return message.PredictedPiece{}
	case !c.predicted.isUnchanged():
		return message.CutPredictedPiece(c.predicted.encoded, datagram)
	case datagram == 0:
		return message.PredictedPiece{Count: 1, Unchanged: true}
	default:
		return message.PredictedPiece{}
	}
}

// Predicts implements [predict.Predictor].
func (c *Client) Predicts(e *entity.Entity) bool {
	if c.terms.Version == message.Version1 {
		return c.policy.ForEveryone(e, false)
	}
	slot, seen := c.slots.find(e)
	return seen && c.predicted.has(slot)
}

// PredictorOf returns a player's client, or nil if the player is not connected.
func (r *Replicator) PredictorOf(player protocol.Peer) predict.Predictor {
	for c := range r.activeClients {
		if c.player == player {
			return c
		}
	}
	return nil
}
