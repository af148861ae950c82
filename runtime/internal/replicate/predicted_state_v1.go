package replicate

import (
	"bytes"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

// predictedRegrowth is how many bytes [wholeState.limitReduction] may fall by in each snapshot.
const predictedRegrowth = 2

// wholeState is the predicted state of a client that speaks wire version 1. It always goes whole, in one datagram.
type wholeState struct {
	// state is the encoded state.
	state []byte
	// changedAt is the snapshot at which state last changed, or zero if it has always been empty.
	changedAt timeline.Snapshot
	// acked says that the client has acknowledged a datagram with the present state.
	acked bool
	// limitReduction lowers the limit on the state's size for a client with a small budget. Entities that the client
	// does not own are added only up to [message.MaxPredictedBytes] minus limitReduction bytes. The reduction rises at
	// once and falls slowly, because an entity jumps on the screen whenever it joins or leaves the state.
	limitReduction int
}

// size returns how many bytes the state adds to this snapshot.
func (p *wholeState) size() int {
	if p.acked {
		return 0
	}
	return len(p.state)
}

// piece returns what the first datagram of this snapshot says of the state.
func (p *wholeState) piece() message.PredictedPiece {
	if p.acked || p.changedAt == 0 {
		return message.PredictedPiece{Count: 1, Unchanged: true}
	}
	return message.PredictedPiece{Count: 1, Bytes: p.state}
}

// renewWholeState encodes a client's predicted state. The client's own entities come first. Other entities follow for
// as long as the state stays within a budget of bytes.
func (e *encoder) renewWholeState(c *Client, budget int) {
	p := &c.predicted.whole
	p.limitReduction = max(p.limitReduction-predictedRegrowth, message.MaxPredictedBytes-budget, 0)
	e.whole.Reset()
	e.addPredicted(c, true, message.MaxPredictedBytes)
	e.addPredicted(c, false, message.MaxPredictedBytes-p.limitReduction)

	if state := e.whole.Bytes(); !bytes.Equal(state, p.state) {
		p.state = append(p.state[:0], state...)
		p.changedAt = e.now
		p.acked = false
	}
}

// addPredicted adds entities to the predicted state: the client's own entities if own is set, and otherwise the other
// entities that the client predicts. It leaves out each entity that would make the state longer than maxBytes.
func (e *encoder) addPredicted(c *Client, own bool, maxBytes int) {
	policy := e.world.Prediction.Policy
	for slot := range c.slots.predictable.All() {
		v := &c.slots.views[slot]
		isOwn := v.entity.Owner == c.player
		isPredicted := isOwn || policy.ForEveryone(v.entity, false)
		if isOwn == own && isPredicted && e.writePredictedEntity(c, v) {
			e.whole.KeepEntity(maxBytes)
		}
	}
}

// writePredictedEntity writes the exact values of one entity's reconcile channels. It returns false if the client sees
// none of those channels, or if one of the values cannot be encoded.
func (e *encoder) writePredictedEntity(c *Client, v *view) (ok bool) {
	e.whole.BeginEntity(v.predictedEntity(e.now))
	for cell := range v.cells {
		if !cell.Channel.Reconciled() {
			continue
		}
		w := e.whole.Channel(c.terms.Channels.Theirs(cell.Table.Number))
		if cell.WriteExact(&e.packer, w, c.fieldsOf(v, cell)) != nil {
			return false
		}
		ok = true
	}
	return ok
}
