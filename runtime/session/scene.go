package session

import (
	"fmt"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/world"
)

// ChangeScene tells every machine to load a scene, and marks every player as not ready. The game's Step does not run
// until every present player has loaded the scene. Only the host may call ChangeScene.
func (s *Session) ChangeScene(name string) error {
	if err := s.requireHost(); err != nil {
		return err
	}
	if len(name) > limits.MaxText {
		return fmt.Errorf("the scene's name has %d bytes; the limit is %d", len(name), limits.MaxText)
	}

	// Each host takes its scene numbers from a range of its own. The old host may have announced scene numbers that are
	// missing from the migration state, and a guest who saw one of them must not mistake a new scene for the old host's
	// scene.
	roster := s.host.roster()
	rangeStart := uint64(roster.Migrations) << 32
	roster.SceneNumber = max(roster.SceneNumber, rangeStart) + 1
	roster.Scene = name
	roster.Loading = true
	for i := range roster.Members {
		roster.Members[i].Ready = false
		roster.Members[i].Loaded = false
	}

	s.host.sceneChangedAt = s.host.elapsed()
	s.host.stateSender.markOutdated()
	return nil
}

// sceneProgress tracks the latest scene that this machine's game was told to load. Earlier scenes are forgotten.
type sceneProgress struct {
	// number is the scene's [Roster.SceneNumber].
	number uint64
	name   string
	// loading is true until the game calls [Session.SceneLoaded] for this scene.
	loading bool
}

// isCurrent reports whether the tracked scene is the roster's scene.
func (p sceneProgress) isCurrent(roster *Roster) bool {
	return p.number == roster.SceneNumber && p.name == roster.Scene
}

// hasLoaded reports whether this machine has finished loading the roster's scene.
func (p sceneProgress) hasLoaded(roster *Roster) bool { return p.isCurrent(roster) && !p.loading }

// SceneLoaded tells the host that this machine has loaded the scene that [Options.OnScene] named. It does nothing if
// OnScene has since named a different scene.
func (s *Session) SceneLoaded(name string) {
	if !s.scene.loading || name != s.scene.name {
		return
	}
	s.scene.loading = false
	if s.Playing() {
		s.sendSceneLoaded()
	}
}

func (s *Session) sendSceneLoaded() {
	s.report(sceneLoadedRPC.Send(s.World(), sceneLoaded{Number: s.scene.number}))
}

// startLoadingNewScene calls [Options.OnScene] if the roster's scene has changed since the previous call of OnScene.
func (s *Session) startLoadingNewScene() {
	roster := s.currentRoster()
	if s.scene.isCurrent(roster) {
		return
	}
	name := roster.Scene
	s.scene = sceneProgress{number: roster.SceneNumber, name: name, loading: true}

	gameIsLoading := false
	if s.options.OnScene != nil {
		gameIsLoading = s.options.runCallback("OnScene", func() { s.options.OnScene(name) })
	}
	// If OnScene is nil or has panicked, the game will never call SceneLoaded, and the other players must not wait.
	if !gameIsLoading {
		s.SceneLoaded(name)
	}
}

func (h *hostRole) onSceneLoaded(call world.Call, message sceneLoaded) {
	roster := h.roster()
	member := roster.Member(call.From)
	if member != nil && message.Number == roster.SceneNumber {
		member.Loaded = true
	}
}

// checkSceneLoading resumes the game once no player is still loading the scene, and removes any present guest who has
// taken longer than [Options.LoadTimeout].
func (h *hostRole) checkSceneLoading() {
	roster := h.roster()
	if !roster.Loading || h.provisional {
		return
	}
	timeout := h.session.options.LoadTimeout
	timedOut := h.elapsed()-h.sceneChangedAt > timeout

	waiting := false
	for _, member := range roster.Members {
		if member.Loaded {
			continue
		}
		if member.Away && h.elapsed() >= h.players[member.Peer].presence.sceneWaitsUntil {
			continue
		}
		waiting = true
		if timedOut && member.Peer != roster.Host && !member.Away {
			reason := refuse(LoadTimedOut, "the others waited %v for you to load %s", timeout, roster.Scene)
			h.removePlayer(member.Peer, reason)
		}
	}
	roster.Loading = waiting
}
