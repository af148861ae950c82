package session

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// presenceInterval is how often a host checks which players it has heard from.
	presenceInterval = 100 * time.Millisecond
	// recentlyHeard is how recently a machine must have sent something to count as alive during a migration.
	recentlyHeard = time.Second
	// awaySceneWait is how long the host still waits for a player to load a scene after that player has disconnected,
	// since that player may be about to rejoin.
	awaySceneWait = successorTurn
)

// presence records when the host last heard from one player.
type presence struct {
	// bytesReceived is how many bytes had arrived on the player's connection at the last sample.
	bytesReceived uint64
	// heardTick is the server's tick count at the last sample in which bytesReceived changed. Silence is measured in
	// ticks and not in time, so that a stall of the host itself does not make the players look silent.
	heardTick uint64
	// acknowledged is true once the player has acknowledged a packet on this connection. A hello alone does not prove
	// that the player is there, because the hello may have been delayed in the network.
	acknowledged bool
	// awaySince is the host's elapsed time at which the player's absence began. It applies only to an away player.
	awaySince time.Duration
	// sceneWaitsUntil is the host's elapsed time at which the host stops waiting for the player to load a scene. It
	// applies only to an away player.
	sceneWaitsUntil time.Duration
}

// sampleTraffic finds the players who have sent anything since the last sample, and marks those players as present.
func (h *hostRole) sampleTraffic() {
	var heard []*playerInfo
	h.trafficSampledAt = h.elapsed()
	h.sampledTick = hooks.Of(h.world).VisitPeers(func(stats status.PeerStats) {
		player := h.players[stats.Peer]
		if player == nil || stats.BytesReceived == player.presence.bytesReceived {
			return
		}
		heard = append(heard, player)
		player.presence.bytesReceived = stats.BytesReceived
		player.presence.acknowledged = stats.RoundTrip > 0
		h.roster().Member(stats.Peer).Away = false
	})
	for _, player := range heard {
		player.presence.heardTick = h.sampledTick
	}
}

// silenceOf returns how long the player had sent nothing at the last sample.
func (h *hostRole) silenceOf(player *playerInfo) time.Duration {
	ticks := h.sampledTick - player.presence.heardTick
	seconds := float64(ticks) * float64(h.world.Delta())
	return time.Duration(seconds * float64(time.Second))
}

// markAway marks a player as away. The rejoin window is counted from when the host last heard from the player.
func (h *hostRole) markAway(peer world.Peer) {
	member := h.roster().Member(peer)
	if member.Away {
		return
	}
	member.Away = true
	player := h.players[peer]
	player.presence.awaySince = h.elapsed() - h.silenceOf(player)
	player.presence.sceneWaitsUntil = h.elapsed() + awaySceneWait
}

// checkPresence marks silent players as away, and removes players who have been away for longer than the rejoin
// window. A silent player keeps their connection until the server's Timeout, so a player whose game has only paused
// loses no message.
func (h *hostRole) checkPresence() {
	if h.elapsed()-h.trafficSampledAt < presenceInterval {
		return
	}
	h.sampleTraffic()

	window := h.session.options.RejoinWindow
	maxSilence := h.session.options.Silence
	for _, member := range h.roster().Members {
		if member.Peer == h.world.Local() {
			continue
		}
		player := h.players[member.Peer]
		expired := member.Away && h.elapsed()-player.presence.awaySince > window
		silent := h.silenceOf(player) > maxSilence
		switch {
		case expired:
			h.removePlayer(member.Peer, refuse(RejoinExpired, "they were away for over %v", max(window, 0)))
		case silent && window < 0:
			h.removePlayer(member.Peer, refuse(protocol.TimedOut, "nothing was heard for %v", maxSilence))
		case silent:
			h.markAway(member.Peer)
		}
	}
}

// countResponsiveGuests counts the present guests who have acknowledged a packet and have been heard from recently.
func (h *hostRole) countResponsiveGuests() (count int) {
	h.sampleTraffic()
	for _, member := range h.roster().Members {
		player := h.players[member.Peer]
		if !member.Away && player.presence.acknowledged && h.silenceOf(player) < recentlyHeard {
			count++
		}
	}
	return count
}
