package zone

import (
	"cmp"
	"errors"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// claimHomeEvery is how often a zone offers to become the home of a player whose home is another zone.
const claimHomeEvery = time.Second

// rumours sends and handles the messages on each player's own NATS subject, to which every zone that knows the player
// subscribes. A rumour says either that the player has left the world, or that its sender could be the player's home.
type rumours struct {
	loop    *updateLoop
	zone    *assignment
	core    *hooks.Zone
	players *playerTable
	sender  *handOffSender
}

func (r *rumours) publish(about world.Peer, rumour record.Rumour) {
	rumour.From = r.zone.number
	r.loop.broker.Publish(playerSubject(about), encode(record.RumourCodec, rumour))
}

func (r *rumours) handle(about world.Peer, data []byte) {
	rumour, err := record.Decode(record.RumourCodec, data)
	if err != nil {
		r.loop.report("reading another zone's message", err)
		return
	}
	if rumour.From == r.zone.number || !r.zone.worldHasZone(rumour.From) || r.loop.isEnding() {
		return
	}
	if rumour.Code != "" {
		r.players.markLeft(about, &protocol.Refusal{Code: protocol.Code(rumour.Code), Reason: rumour.Reason})
	} else {
		r.sender.moveHome(about, rumour.From, anchorRank(rumour.Rank))
	}
}

// announceLeave tells the other zones that a player has left the world, unless the news came from one of those zones.
func (r *rumours) announceLeave(peer world.Peer, reason error) {
	if r.players.hasLeft(peer) {
		return
	}
	refusal, ok := errors.AsType[*protocol.Refusal](reason)
	if !ok || refusal == nil {
		code, _ := errors.AsType[protocol.Code](reason)
		refusal = &protocol.Refusal{Code: cmp.Or(code, protocol.Left)}
	}
	r.players.markLeft(peer, refusal)
	r.publish(peer, record.Rumour{
		Code:   message.Cut(string(refusal.Code), limits.MaxReason),
		Reason: message.Cut(refusal.Reason, limits.MaxReason),
	})
}

// claimHome offers to make this zone the home of a player whose home is another zone. It publishes an [anchorRank],
// which says how strongly the player is tied to this zone. The current home hands the player off if the player's rank
// there is lower.
func (r *rumours) claimHome(p *player, owned ownedEntities) {
	_, rank := anchorOf(r.core, p.peer, owned)
	if rank != noAnchor && !r.core.IsHome(p.peer) && p.homeClaims.due(r.loop.now, claimHomeEvery) {
		r.publish(p.peer, record.Rumour{Rank: uint8(rank)})
	}
}
