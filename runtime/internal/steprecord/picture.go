package steprecord

import (
	"maps"
	"slices"
)

// picture is a copy of the entities that Step can see at one moment.
type picture struct {
	// order lists the entities' IDs in the order of the world's loops.
	order    []int64
	entities map[int64]entityState
	// teleports counts the times that gameplay has teleported each entity.
	teleports map[int64]uint32
}

func (p picture) changesSince(earlier picture) changes {
	var found changes
	for _, id := range earlier.order {
		if _, isPresent := p.entities[id]; !isPresent {
			found.Gone = append(found.Gone, id)
		}
	}
	for _, id := range p.order {
		if !p.entities[id].equals(earlier.entities[id]) {
			found.Entities = append(found.Entities, p.entities[id])
		}
	}
	return found
}

func (p picture) teleportedSince(earlier picture) []int64 {
	var ids []int64
	for _, id := range p.order {
		if p.teleports[id] != earlier.teleports[id] {
			ids = append(ids, id)
		}
	}
	return ids
}

func (e entityState) equals(other entityState) bool {
	return e.ID == other.ID && e.Owner == other.Owner && e.Parent == other.Parent && e.Prefab == other.Prefab &&
		e.Predicted == other.Predicted && e.Relayed == other.Relayed &&
		maps.EqualFunc(e.Channels, other.Channels, value.equals) &&
		maps.EqualFunc(e.Commands, other.Commands, commandState.equals)
}

func (v value) equals(other value) bool {
	return slices.Equal(v.Lanes, other.Lanes) && slices.Equal(v.Blobs, other.Blobs)
}

func (c commandState) equals(other commandState) bool {
	return slices.Equal(c.Current, other.Current) && slices.Equal(c.Previous, other.Previous) &&
		c.Relayed == other.Relayed
}
