package recording

import (
	"maps"
	"slices"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// worldState is the recorded world at one point in a file. A change is stored as a delta from the previous value, so
// the recorder and every reader each keep a worldState and apply the same events to it.
type worldState struct {
	// sharedZerosAreFree is true if a value that has always been zero does not count towards the words field. The reset
	// method keeps this setting.
	sharedZerosAreFree bool

	peers map[protocol.Peer]bool
	// sortedPeers caches the result of peerList. It is nil if the peers have changed since the last call.
	sortedPeers []protocol.Peer
	// entities holds, for each entity, an opOpen event with the entity's current values.
	entities map[protocol.ID]*event
	// words is the memory that the entities' values take, in 32-bit words.
	words int64
	logs  retainedLogs
}

// reset empties the world.
func (s *worldState) reset() {
	*s = worldState{
		sharedZerosAreFree: s.sharedZerosAreFree,
		peers:              map[protocol.Peer]bool{},
		entities:           map[protocol.ID]*event{},
	}
}

// peerList returns the players in ascending order. The caller must not modify the list.
func (s *worldState) peerList() []protocol.Peer {
	if s.sortedPeers == nil {
		s.sortedPeers = slices.Sorted(maps.Keys(s.peers))
	}
	return s.sortedPeers
}

// togglePeers removes each listed player who is present, and adds each listed player who is absent.
func (s *worldState) togglePeers(peers []protocol.Peer) {
	s.sortedPeers = nil
	for _, peer := range peers {
		if s.peers[peer] {
			delete(s.peers, peer)
		} else {
			s.peers[peer] = true
		}
	}
}

// valueOf returns an entity's value of a channel, or nil if the entity does not exist or lacks that channel.
func (s *worldState) valueOf(id protocol.ID, channel int) *value {
	entity := s.entities[id]
	if entity == nil {
		return nil
	}
	at := slices.IndexFunc(entity.values, func(v value) bool { return v.channel == channel })
	if at < 0 {
		return nil
	}
	return &entity.values[at]
}

// blobWords is the size of a Go slice header, in 32-bit words. Each variable-length field of a value has one.
const blobWords = 6

// wordsOf returns how much the values add to s.words.
func (s *worldState) wordsOf(values ...value) int64 {
	var words int64
	for _, v := range values {
		if v.isSharedZero && s.sharedZerosAreFree {
			continue
		}
		words += int64(len(v.state.Lanes)+blobWords*len(v.state.Blobs)) + v.blobBytes/4
	}
	return words
}

// apply updates the world with one event. The world keeps the event's states without copying them, and a reader
// decodes later changes into those same states.
func (s *worldState) apply(e *event) {
	entity := s.entities[e.id]
	switch {
	case e.op == opPeers:
		s.togglePeers(e.peers)
	case e.op == opOpen:
		if entity == nil {
			entity = &event{}
			s.entities[e.id] = entity
		}
		s.words += s.wordsOf(e.values...) - s.wordsOf(entity.values...)
		*entity = *e
		entity.values = slices.Clone(e.values)
		entity.teleported = false
	case entity == nil:
		// Any other event about an unknown entity changes nothing.
	case e.op == opChange:
		v := s.valueOf(e.id, e.values[0].channel)
		s.words += s.wordsOf(e.values[0]) - s.wordsOf(*v)
		*v = e.values[0]
	case e.op == opClose:
		s.words -= s.wordsOf(entity.values...)
		s.logs.removeEntity(e.id)
		delete(s.entities, e.id)
	case e.rpc.isLogEntry():
		s.logs.add(e.id, e.rpc)
	}
}

// asEvents returns the events that rebuild this world when they are applied to an empty one.
func (s *worldState) asEvents() []event {
	events := []event{{op: opPeers, peers: s.peerList()}}
	for _, id := range slices.Sorted(maps.Keys(s.entities)) {
		events = append(events, *s.entities[id])
		for _, entry := range s.logs.entriesOf(id) {
			events = append(events, event{op: opRPC, id: id, rpc: entry.frame})
		}
	}
	return events
}
