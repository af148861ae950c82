// Package core puts the parts of a world together. A [World] is what lies behind a world.World, on a server and on
// a client alike. It has little state of its own: each part owns its state, in its own package.
//
// Only the runtime's core may import this package. Sessions, zones, inspectors and recordings use package hooks.
package core

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/command"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/interest"
	"github.com/netgen-go/netgen/runtime/internal/jobs"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/predict"
	"github.com/netgen-go/netgen/runtime/internal/roster"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/internal/tap"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/internal/zoned"
)

// World is one machine's copy of the game state.
type World struct {
	// Handle is the world as gameplay holds it.
	Handle   WorldHandle
	Protocol *Protocol

	Clock      timeline.Clock
	Roster     roster.Roster
	Access     Access
	Loop       Loop
	Faults     *fault.Reporter
	Entities   *entity.Store
	RPC        *rpc.Endpoint
	Jobs       *jobs.Runner
	Commands   *command.Buffers
	Visibility *interest.Visibility
	Prediction *predict.State

	// gameHandlers holds the function that the game has set for each method.
	gameHandlers map[*rpc.Entry]GameHandler

	// The remaining fields are set from outside, mostly through package hooks.

	// WireVersion is the version that a client asks for when it connects. Only a test sets an older one.
	WireVersion message.Version
	// Status is the server or the client that runs the world.
	Status status.Source
	// Taps follow what a client receives.
	Taps tap.List
	// Zone is nil unless this is one of several servers that share a world.
	Zone *zoned.State
	// DoorState is the data by which a server's Door recognises returning players. A saved world keeps it, and no
	// client sees it.
	DoorState []byte
}

// NewWorld returns a world that has only its root entity.
func NewWorld(p *Protocol, isServer bool, onError func(error)) (*World, error) {
	channels, err := p.numberChannels()
	if err != nil {
		return nil, err
	}
	mode := entity.Immediate
	if isServer {
		mode = entity.Journaled
	}

	w := &World{Protocol: p, Roster: roster.New(isServer), WireVersion: message.NewestVersion}
	w.Handle.world = w
	w.Faults = fault.NewReporter(&w.Clock, onError)
	w.Entities = entity.NewStore(channels, mode, &w.Clock, w.Faults)
	w.RPC = rpc.NewEndpoint(p.methodGroups(), &w.Clock, w.Faults)
	w.gameHandlers = map[*rpc.Entry]GameHandler{}
	w.Jobs = jobs.NewRunner(w.RPC, w.Faults)
	w.Commands = command.NewBuffers(w.Entities, &w.Clock, &w.Roster)
	w.Visibility = interest.NewVisibility(w.Entities.Tables, &w.Roster, w.Faults)
	w.Prediction = predict.NewState(w.Entities, &w.Clock, &w.Roster, w.Faults)
	return w, nil
}

// SetUptime moves the clock on. It then ends the jobs and requests that have timed out, and runs what has been posted.
func (w *World) SetUptime(uptime time.Duration) {
	w.Clock.Uptime = uptime
	w.Jobs.ExpireJobs()
	w.RPC.ExpireRequests()
	w.Jobs.RunPosted()
}

// Loop says which of the game's callbacks for a tick is running.
type Loop struct {
	Phase Phase
	// Paused holds the game's Step back. A test sets it while it lets the network settle.
	Paused bool
}

// Phase is a part of a tick.
type Phase uint8

// The phases.
const (
	BetweenSteps Phase = iota // neither Input nor Step is running
	TakingInput               // the Input callback of a server with a local player
	Stepping                  // the Step callback
)
