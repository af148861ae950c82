package session

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/world"
)

// resumeSavedMatch adopts the roster of a world that was restored from the Restore field of the game's server config.
// The session keeps its ID and its scene. Every player starts as away, except the host's own player, if it has one.
func (h *hostRole) resumeSavedMatch() error {
	options := &h.session.options
	roster := h.roster()
	roster.Name = options.Name
	roster.MOTD = options.MOTD
	roster.Slots = uint16(h.slots)
	roster.Successors = nil

	secretHashes, err := h.loadSecretHashes()
	if err != nil {
		return fmt.Errorf("restore: the saved world's players: %w", err)
	}
	for i := range roster.Members {
		member := &roster.Members[i]
		member.Away = true
		player := &playerInfo{SecretHash: secretHashes[member.Peer]}
		player.presence.sceneWaitsUntil = h.elapsed() + awaySceneWait
		h.players[member.Peer] = player
	}
	if !h.playersMatchRoster() {
		return errors.New("restore: the saved world's players do not match its roster")
	}

	if options.Profile.Topology != ListenHost {
		roster.Host = world.Server
	}
	if err := h.resumeHostPlayer(); err != nil {
		return err
	}
	h.saveSecretHashes()

	// Nobody could ever rejoin as a player whose secret is unknown, so such a player's slot is freed at once.
	for _, member := range roster.Members {
		if h.players[member.Peer].SecretHash == "" {
			h.removePlayer(member.Peer, refuse(RejoinExpired, "the saved world does not say who they were"))
		}
	}
	return nil
}

// resumeHostPlayer makes the saved match's host player the local player of this machine. It does nothing if the roster
// has no host player.
func (h *hostRole) resumeHostPlayer() error {
	roster := h.roster()
	member := roster.Member(roster.Host)
	if member == nil {
		return nil
	}
	h.players[roster.Host].SecretHash = hashSecret(h.session.secret)
	member.Away = false
	// This process has not loaded the saved scene yet, so the game is paused until the scene is loaded.
	member.Loaded = !roster.hasScene()
	roster.Loading = roster.hasScene()
	return h.server.Resume(roster.Host)
}

// saveSecretHashes stores the hash of each player's secret where Server.Save will include it, so that a restored
// session recognises its players.
func (h *hostRole) saveSecretHashes() {
	hashes := map[world.Peer]string{}
	for peer, player := range h.players {
		hashes[peer] = player.SecretHash
	}
	stored, _ := json.Marshal(hashes) // Integers and strings always marshal.
	hooks.Of(h.world).SetDoorState(stored)
}

// loadSecretHashes returns what saveSecretHashes stored in a restored world. A save in format 1 has no hashes.
func (h *hostRole) loadSecretHashes() (hashes map[world.Peer]string, err error) {
	if stored := hooks.Of(h.world).DoorState(); len(stored) > 0 {
		err = json.Unmarshal(stored, &hashes)
	}
	return hashes, err
}
