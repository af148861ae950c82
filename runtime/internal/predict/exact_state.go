package predict

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// ExactState is one server's predicted state at one snapshot, once the client has all of it.
type ExactState struct {
	// At is the snapshot. It is zero if the server has sent no state.
	At timeline.Snapshot
	// LeftOut is the number of entities that the server had no room for.
	LeftOut int
	// Entities lists the entities that the client is to predict, in order of slot.
	Entities []ExactEntity
	// Values holds the channels of all those entities, one entity after another.
	Values []ExactValue
	// Lanes holds the lanes of all those values.
	Lanes []uint32
}

// ExactEntity is one entity of an [ExactState].
type ExactEntity struct {
	Slot int
	ID   protocol.ID
	// Own says that the player owned the entity at the state's snapshot.
	Own bool
	// TeleportedAt is the snapshot of a recent teleport, or zero.
	TeleportedAt timeline.Snapshot
	// Parent is the entity's [entity.Entity.SentParent] at the state's snapshot.
	Parent protocol.ID
	// firstValue and endValue say which of the state's Values are the entity's.
	firstValue, endValue int
}

// ExactValue is one channel of an [ExactEntity]: either a reconcile channel or a relayed command.
type ExactValue struct {
	Table *entity.Table
	// firstLane and endLane say which of the state's Lanes are the value's.
	firstLane, endLane int
}

// Reset empties the state, and keeps its memory.
func (s *ExactState) Reset(at timeline.Snapshot) {
	*s = ExactState{At: at, Entities: s.Entities[:0], Values: s.Values[:0], Lanes: s.Lanes[:0]}
}

// AddEntity adds an entity that has no values yet.
func (s *ExactState) AddEntity(e ExactEntity) {
	e.firstValue = len(s.Values)
	e.endValue = e.firstValue
	s.Entities = append(s.Entities, e)
}

// AddValue gives the last entity a value. It returns the value's lanes, which are zero, for the caller to fill.
func (s *ExactState) AddValue(table *entity.Table) []uint32 {
	first := len(s.Lanes)
	s.Lanes = append(s.Lanes, make([]uint32, table.Channel.PredictedShape().Lanes)...)
	s.Values = append(s.Values, ExactValue{Table: table, firstLane: first, endLane: len(s.Lanes)})
	s.Entities[len(s.Entities)-1].endValue++
	return s.Lanes[first:]
}

// CopyEntity adds an entity of another state, with its values.
func (s *ExactState) CopyEntity(from *ExactState, e *ExactEntity) {
	s.AddEntity(*e)
	for _, v := range from.ValuesOf(e) {
		copy(s.AddValue(v.Table), from.LanesOf(v))
	}
}

// ValuesOf returns the values of one of the state's entities.
func (s *ExactState) ValuesOf(e *ExactEntity) []ExactValue { return s.Values[e.firstValue:e.endValue] }

// LanesOf returns the lanes of one of the state's values.
func (s *ExactState) LanesOf(v ExactValue) []uint32 { return s.Lanes[v.firstLane:v.endLane:v.endLane] }

// Fields returns which fields the entity's reconcile channels have.
func (e *ExactEntity) Fields() wire.View { return message.PredictedEntity{Own: e.Own}.Fields() }
