package zone

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/world"
)

// party is the group that one hand-off moves to another zone. It consists of an entity that has crossed a border, the
// players whose home zone changes with that entity, those players' entities that have no position, and the
// descendants of all those entities.
type party struct {
	// lead is the entity that has crossed the border. It is 0 if a player's home moves without such an entity.
	lead world.ID
	// leadOwner is the owner of lead, or [world.Server] if there is no lead.
	leadOwner world.Peer
	// claimedRank says how strongly the player is tied to the receiving zone. It is set only if lead is 0.
	claimedRank anchorRank
	// entities lists every entity that moves, with lead first.
	entities []world.ID
	// players lists the players whose home moves.
	players []world.Peer
	// owners lists the players who own any of the entities.
	owners []world.Peer
}

func (p *party) hasSameMembers(other *party) bool {
	return p.leadOwner == other.leadOwner &&
		slices.Equal(p.entities, other.entities) &&
		slices.Equal(p.players, other.players) &&
		slices.Equal(p.owners, other.owners)
}

// addFamily adds an entity that has no parent, and its descendants.
func (p *party) addFamily(top hooks.ZoneEntity) {
	for e := range top.Family {
		p.entities = append(p.entities, e.ID())
		if owner := e.Owner(); owner != world.Server && !slices.Contains(p.owners, owner) {
			p.owners = append(p.owners, owner)
		}
	}
}

// addPlayer adds a player, and the player's entities that have neither a position nor a parent.
func (p *party) addPlayer(peer world.Peer, owned ownedEntities) {
	p.players = append(p.players, peer)
	for _, e := range owned[peer] {
		if !e.HasPosition() && !e.IsChild() {
			p.addFamily(e)
		}
	}
}

// ownedEntities lists the entities that each player owns in this zone, in order of ID.
type ownedEntities map[world.Peer][]hooks.ZoneEntity

func entitiesByOwner(core *hooks.Zone) ownedEntities {
	owned := ownedEntities{}
	for e := range core.Entities() {
		if owner := e.Owner(); owner != world.Server {
			owned[owner] = append(owned[owner], e)
		}
	}
	return owned
}

// anchorRank says how strongly an entity ties a player to the entity's zone. The entity with the highest rank is the
// player's anchor, and the player's home follows the anchor. Ranks are sent between zones, so their values are fixed.
type anchorRank uint8

const (
	noAnchor anchorRank = iota
	ownedAnchor
	steeredAnchor
	focusedAnchor
)

// anchorOf returns a player's anchor, which is the entity that ties the player most strongly to this zone. Of two owned
// entities with the same rank, the older one wins. An entity that has no position or is a predicted spawn does not
// become an anchor merely because the player owns it.
func anchorOf(core *hooks.Zone, peer world.Peer, owned ownedEntities) (anchor hooks.ZoneEntity, rank anchorRank) {
	if focus := core.PositionedFocus(peer); len(focus) > 0 {
		return focus[0], focusedAnchor
	}
	for _, e := range owned[peer] {
		if !e.HasPosition() || e.IsPredictedSpawn() {
			continue
		}
		if e.IsSteered() {
			return e, steeredAnchor
		}
		if rank == noAnchor {
			anchor = e
			rank = ownedAnchor
		}
	}
	return anchor, rank
}

// partyFinder works out which entities and players must move together in a hand-off. It indexes the whole world when it
// is first used, so it must be discarded once the game's code may have changed the world.
type partyFinder struct {
	core *hooks.Zone
	// owned is nil until the world has been indexed.
	owned ownedEntities
	// anchored lists, for each entity, the players whose home is this zone and would move with that entity.
	anchored map[hooks.ZoneEntity][]world.Peer
}

// index reads the world, unless the finder has done so already.
func (f *partyFinder) index() {
	if f.owned != nil {
		return
	}
	f.owned = entitiesByOwner(f.core)
	f.anchored = map[hooks.ZoneEntity][]world.Peer{}
	for _, peer := range f.core.Peers() {
		if f.core.IsHome(peer) {
			if anchor, rank := anchorOf(f.core, peer, f.owned); rank != noAnchor {
				f.anchored[anchor.Top()] = append(f.anchored[anchor.Top()], peer)
			}
		}
	}
}

// partyLedBy returns the party that goes with an entity. It reports false for a child, which goes only with its
// parent. It also reports false if an owner's home would move with the entity, and that owner is disconnected. The
// entity must then stay, because the owner could not be told which zone is the new home.
func (f *partyFinder) partyLedBy(lead hooks.ZoneEntity) (p party, ok bool) {
	if lead.IsChild() {
		return party{}, false
	}
	f.index()
	p = party{lead: lead.ID(), leadOwner: lead.Owner()}
	p.addFamily(lead)
	for _, peer := range f.anchored[lead] {
		if f.core.Connected(peer) {
			p.addPlayer(peer, f.owned)
		} else if slices.Contains(p.owners, peer) {
			return party{}, false
		}
	}
	return p, true
}

// partyWithoutLead returns the party for a hand-off that changes a player's home zone although no entity has crossed a
// border. claimedRank says how strongly the player is tied to the other zone. The result ok is true only if the player
// is connected, has their home here, and has a lower rank here than claimedRank.
func (f *partyFinder) partyWithoutLead(peer world.Peer, claimedRank anchorRank) (p party, ok bool) {
	f.index()
	p = party{claimedRank: claimedRank}
	p.addPlayer(peer, f.owned)
	_, rankHere := anchorOf(f.core, peer, f.owned)
	return p, rankHere < claimedRank && f.core.Connected(peer) && f.core.IsHome(peer)
}
