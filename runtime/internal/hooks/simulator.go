package hooks

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/compare"
	"github.com/netgen-go/netgen/runtime/internal/message"
)

// This file holds what package nettest needs.

// SuspendStep keeps the game's Step from running until resume is called.
func (w World) SuspendStep() (resume func()) {
	w.core.Loop.Paused = true
	return func() { w.core.Loop.Paused = false }
}

// AwaitJobs waits in real time, for at most limit, until the work that [world.Go] has started has finished.
func (w World) AwaitJobs(limit time.Duration) { w.core.Jobs.Await(limit) }

// Differences describes each way in which a client's world differs from what that client may see of this one.
func (w World) Differences(client World) []string { return compare.Worlds(w.core, client.core) }

// UseWireVersion makes a client ask for a wire version from its next connection on. It reports false, and changes
// nothing, if this build does not speak that version.
func (w World) UseWireVersion(version message.Version) bool {
	if !version.Supported() {
		return false
	}
	w.core.WireVersion = version
	return true
}
