package zone

import (
	"github.com/netgen-go/netgen/runtime/internal/hooks"
)

// transitQuery is a client's request to be told when the entities that it saw leave this zone have arrived in their new
// zones. Until every server has answered, the client keeps those entities in view. The answer goes on the reliable
// stream, so it follows whatever this zone has already sent about entities that arrived here.
type transitQuery struct {
	// lastSerial is the sequence number of the zone's newest hand-off at the time that the query came.
	lastSerial uint64
}

// answerTransitQueries answers each query whose hand-offs all have a receipt.
func answerTransitQueries(core *hooks.Zone, players *playerTable, sender *handOffSender) {
	for _, peer := range core.Peers() {
		p := players.find(peer)
		if p == nil || p.transitQuery == nil || !core.Connected(peer) {
			continue
		}
		if !sender.hasInTransit(peer, p.transitQuery.lastSerial) {
			p.transitQuery = nil
			core.AnswerHandOffQuery(peer)
		}
	}
}
