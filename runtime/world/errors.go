package world

import (
	"errors"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/jobs"
	"github.com/netgen-go/netgen/runtime/internal/store"
)

// These are the causes of a failed change to a world. Such a failure leaves the world as it was.
// Match them with [errors.Is].
var (
	// ErrNotServer means that a client tried to do what only the server may, such as spawning.
	ErrNotServer = core.ErrNotServer
	// ErrDead means that the entity is gone, or never existed.
	ErrDead = core.ErrDead
	// ErrUnknownPeer means that the player has left, or never joined.
	ErrUnknownPeer = core.ErrUnknownPeer
	// ErrNotInProtocol means that the Protocol of the channel's or the RPC's package was not passed to [Compose].
	ErrNotInProtocol = core.ErrNotInProtocol
	// ErrTooLarge means that the entity would have too many channels, or might not fit in a datagram.
	ErrTooLarge = entity.ErrTooLarge
	// ErrRoot means that the root was to be despawned, given to a player, or made a parent or a child.
	ErrRoot = core.ErrRoot
	// ErrCycle means that an entity was to become a child of itself, or of one of its descendants.
	ErrCycle = entity.ErrCycle
	// ErrTooDeep means that an entity would have more than 32 ancestors.
	ErrTooDeep = entity.ErrTooDeep
	// ErrBusy means that too many calls of [Go] are running.
	ErrBusy = jobs.ErrBusy
	// ErrNotAttached means that a command was set for an entity that does not take it.
	ErrNotAttached = errors.New("the entity is gone, or does not take this command")
	// ErrWrongGoroutine means that another goroutine changed the world, or sent an RPC, while Server.Run had the world.
	ErrWrongGoroutine = core.ErrWrongGoroutine
	// ErrSealed means that a Relevance or ShowIf rule tried to change the world.
	ErrSealed = core.ErrSealed
)

// ErrPanic marks the report to OnError of a panic in one of the game's callbacks. The report includes the stack.
var ErrPanic = fault.ErrPanic

// errNilFunction is the cause when a call is given a nil function that it cannot do without.
var errNilFunction = errors.New("the function is nil")

// ValueError is reported to OnError for a channel's value that was clamped or could not be sent.
type ValueError = store.ValueError
