// Package hooks is the only way into a world for the layers that are built on the core runtime: sessions, zones,
// inspectors, recordings and the test simulator. It gives them the few things that gameplay's API does not,
// as plain typed values, so that they never depend on how the core stores anything.
//
// [World] has what several layers need. The other files each add what one layer needs.
//
//net:layer adapter
package hooks

import (
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

// World gives access to the parts of a [world.World] that gameplay cannot reach.
// Unless a method says otherwise, it must be called on the world's goroutine.
type World struct{ core *core.World }

// Of returns the hooks of a world.
func Of(w *world.World) World { return World{core: core.WorldOf((*core.WorldHandle)(w))} }

// Public returns the world as gameplay sees it.
func (w World) Public() *world.World { return (*world.World)(&w.core.Handle) }

// PackagesOf returns what identifies each package of a protocol.
func PackagesOf(p *world.Protocol) []protocol.Package { return (*core.Protocol)(p).Identities() }

// Packages returns what identifies each package of the world's protocol.
func (w World) Packages() []protocol.Package { return w.core.Protocol.Identities() }

// TermsFor returns how another build numbers this world's channels and methods, given that build's packages.
// It returns a refusal unless the other build has the same packages, at the same or earlier minor versions.
func (w World) TermsFor(offers []message.Offer) (message.Terms, error) {
	minors, err := message.Negotiate(w.Packages(), nil, offers)
	if err != nil {
		return message.Terms{}, err
	}
	return w.core.TermsFor(minors), nil
}

// Clock returns a copy of the world's clock.
func (w World) Clock() *timeline.Clock { return new(w.core.Clock) }

// Peers returns the players in the game, in rising order. The slice never changes.
func (w World) Peers() []world.Peer { return w.core.Roster.Peers }

// HasPeer reports whether a player is in the game.
func (w World) HasPeer(player world.Peer) bool { return w.core.Roster.Has(player) }

// AddPeer puts a player in the game, unless the player is in the game already.
func (w World) AddPeer(player world.Peer) { w.core.Roster.Add(player) }

// Name returns what [world.World.NameOf] does.
func (w World) Name(player world.Peer) string { return w.core.Roster.Names[player] }

// SetName sets the name of a player.
func (w World) SetName(player world.Peer, name string) { w.core.Roster.Names[player] = name }

// Connected reports whether a player has a connection to this server.
func (w World) Connected(player world.Peer) bool { return w.core.RPC.Client(player) != nil }

// Closed reports whether the world's server has been closed.
func (w World) Closed() bool { return w.core.Jobs.Closed() }

// SetParked says whether the goroutine that owns the world is asleep. While it sleeps, any call that changes the world
// must come from another goroutine, and is refused.
func (w World) SetParked(asleep bool) { w.core.Access.Parked.Store(asleep) }

// Report tells the game's OnError of an error.
func (w World) Report(err error) { w.core.Faults.Report(err) }

// RunCallback runs the game's code, and reports a panic in that code to OnError at once.
func (w World) RunCallback(callback func()) { w.core.Faults.Call(callback) }

// RunNamedCallback runs the game's code at a moment when OnError must not be called.
// A panic is reported later, under the given name.
func (w World) RunNamedCallback(name string, callback func()) { w.core.Faults.Protect(name, callback) }
