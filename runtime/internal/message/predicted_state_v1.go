package message

import (
	"iter"

	"github.com/netgen-go/netgen/runtime/wire"
)

// In version 1 a predicted state goes whole, in one datagram. For each entity it holds a [PredictedEntity], and then a
// list of channels, each followed by its exact value.

// PredictedStateWriter builds a predicted state of version 1. Each entity is first written to a separate buffer, so
// that an entity which does not fit can be left out.
type PredictedStateWriter struct {
	// state holds the entities that have been kept.
	state wire.Writer
	// entity holds the entity that is being written.
	entity   wire.Writer
	channels List
}

// Reset starts an empty predicted state.
func (p *PredictedStateWriter) Reset() { p.state.Reset() }

// BeginEntity starts an entity, and drops any earlier one that was not kept.
func (p *PredictedStateWriter) BeginEntity(e PredictedEntity) {
	w := &p.entity
	w.Reset()
	p.channels = List{}
	e.Write(w, Version1)
}

// Channel names the entity's next channel, and returns the writer for that channel's exact value.
func (p *PredictedStateWriter) Channel(number int) *wire.Writer {
	p.channels.Add(&p.entity, number)
	return &p.entity
}

// KeepEntity adds the entity to the state, unless that would make the state longer than limit bytes.
func (p *PredictedStateWriter) KeepEntity(limit int) {
	p.channels.End(&p.entity)
	if (p.state.Len()+p.entity.Len()+7)/8 <= limit {
		p.state.Splice(&p.entity, 0, p.entity.Len())
	}
}

// Bytes returns the state, which is valid until the next call of Reset.
func (p *PredictedStateWriter) Bytes() []byte { return p.state.Bytes() }

// ReadPredictedState visits the entities of a predicted state of version 1.
// The loop must read each entity's channels, with [ReadList], and their exact values.
func ReadPredictedState(r *wire.Reader) iter.Seq[PredictedEntity] {
	return func(yield func(PredictedEntity) bool) {
		for r.More() {
			if !yield(ReadPredictedEntity(r, Version1)) {
				return
			}
		}
	}
}
