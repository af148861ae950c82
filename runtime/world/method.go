package world

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Call says where an RPC came from.
type Call struct {
	// From is the sender, as known from the connection. It is [Server] if the server sent the RPC.
	From Peer
	// Entity is what a message is about. It is alive when the handler starts,
	// unless the game's Relevance rule or Validate method has despawned it.
	// It is the zero Entity if the message is about no entity.
	Entity Entity
}

// Refuse returns an error with the code REFUSED, whose text is sent to the other machine. For a code of your own,
// return a [*protocol.Refusal]. If a handler returns any other error, the other machine learns only that it failed.
func Refuse(reason string) error { return &protocol.Refusal{Code: protocol.Refused, Reason: reason} }

// method does the work that [Message], [Request] and [Stream] share, for structs of any type.
type method struct{ desc rpc.Method }

func (m *method) init(policy protocol.RPC, replies rpc.Replies, call, reply *erased.Type) {
	m.desc = rpc.Method{RPC: policy, Replies: replies, Type: call, ReplyType: reply}
}

func (m *method) join(pkg *core.Package) { pkg.Methods.Add(&m.desc) }

// blame adds the method's name to an error. It returns nil for a nil error.
func (m *method) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%v: %w", &m.desc, err)
}

// entry returns the method's row in a world's dispatch table.
func (m *method) entry(w *core.World) (*rpc.Entry, error) {
	entry := w.RPC.Entry(&m.desc)
	if entry == nil {
		return nil, m.blame(ErrNotInProtocol)
	}
	return entry, nil
}

// beginCall checks that this machine may call the method now. The caller must then fill [outgoingCall.staged],
// and call one of the functions that send.
func (m *method) beginCall(w *core.World) (outgoingCall, error) {
	if err := w.Access.CheckGoroutine(); err != nil {
		return outgoingCall{}, m.blame(err)
	}
	entry, err := m.entry(w)
	if err != nil {
		return outgoingCall{}, err
	}
	if m.desc.ToClients && !w.Roster.IsServer {
		return outgoingCall{}, m.blame(w.RPC.Refuse(protocol.WrongDirection))
	}
	return outgoingCall{world: w, method: m, entry: entry, staged: entry.CallCoder().Staged}, nil
}

// untypedHandler is a game's handler, wrapped so that it takes a value of any type. It must copy the value.
type untypedHandler func(call Call, v erased.Value, serving *rpc.Serving)

// handle sets the handler. If isNil is set, the game's function that the handler would call is nil.
func (m *method) handle(w *World, isNil bool, handler untypedHandler) {
	if isNil {
		w.report(m.blame(fmt.Errorf("Handle: %w", errNilFunction)))
		return
	}
	entry, err := m.entry(w.core())
	if err != nil {
		w.report(err)
		return
	}
	w.core().SetHandler(entry, func(from Peer, about entity.Ref, v erased.Value, serving *rpc.Serving) {
		call := Call{From: from}
		if about != (entity.Ref{}) {
			call.Entity = w.entityOfRef(about)
		}
		handler(call, v, serving)
	})
}

// outgoingCall is a call that is quantised once, for any number of receivers. The zero outgoingCall sends nothing.
type outgoingCall struct {
	world  *core.World
	method *method
	entry  *rpc.Entry
	// staged is where the caller puts the value.
	staged erased.Value
}

func (c outgoingCall) pack() error { return pack(c.world, c.entry, c.entry.CallCoder()) }

// payloadFor encodes the packed value with the fields that a receiver has. It is valid until the next payload.
func (c outgoingCall) payloadFor(to *rpc.Link) []byte {
	return c.entry.CallCoder().Encode(c.world.RPC.Payload(), to.View(c.entry))
}

// pack quantises the value that is staged in one of a method's coders, and reports any field that it clamped.
func pack(w *core.World, entry *rpc.Entry, coder *rpc.Coder) error {
	err := coder.Pack()
	if err == nil && len(coder.Packer.Clamped()) == 0 {
		return nil
	}
	blame := func(err error) error { return fmt.Errorf("%v: %w", entry.Method, err) }
	// A clamped float is still close to what was meant. A clamped integer may name a different card or item, so refuse
	// it.
	if path := coder.Packer.ClampedInteger(); err == nil && path != "" {
		return blame(fmt.Errorf("%w: %w", protocol.Invalid, fault.OutOfRange(coder.Type.Shape, path, "")))
	}
	w.Faults.Clamps(&coder.Packer, coder.Type.Shape, entry.String(), blame)
	if err != nil {
		return blame(err)
	}
	return nil
}

func validate(t *erased.Type, v erased.Value) error { return t.Validate(&wire.Packer{}, v) }
