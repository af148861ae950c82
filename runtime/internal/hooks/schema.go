package hooks

import (
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Channel describes one of a world's channels.
type Channel struct {
	// Number is the channel's number in this world.
	Number int
	Name   string
	Policy protocol.Policy
	// IsCommand says that the channel has no fields, and only marks the entities that take a command.
	IsCommand bool
	// ValueShape is the shape of the channel's struct.
	ValueShape *wire.Shape
	// WireShape is the shape that is sent. For a channel that clients may write, counters of writes follow the value:
	// see message.WithStamp.
	WireShape *wire.Shape
	// Zero is the zero state of WireShape. It must not be changed.
	Zero *wire.State
}

// Channels describes the world's channels, by number.
func (w World) Channels() []Channel {
	var channels []Channel
	for _, table := range w.core.Entities.Tables {
		ch := table.Channel
		channels = append(channels, Channel{
			Number:     table.Number,
			Name:       ch.Name,
			Policy:     ch.Policy,
			IsCommand:  ch.Command != nil,
			ValueShape: ch.Type.Shape,
			WireShape:  ch.Shape,
			Zero:       &table.Zero,
		})
	}
	return channels
}

// Method describes one of a world's RPCs.
type Method struct {
	// Number is the method's number in this world.
	Number int
	Name   string
	// Shape is the shape of the struct that the caller sends. It is nil for the built-in request for ownership.
	Shape *wire.Shape
	// ReplyShape is the shape of the reply, or nil.
	ReplyShape *wire.Shape
	// LogBase is, for the events of a log that this machine follows, the number of the method for that log's base.
	// Otherwise it is zero.
	LogBase int
}

// MethodCount returns the number of the world's RPCs.
func (w World) MethodCount() int { return len(w.core.RPC.Entries) }

// Method describes the RPC that has a number.
func (w World) Method(number int) Method { return methodOf(&w.core.RPC.Entries[number]) }

func methodOf(e *rpc.Entry) Method {
	m := Method{Number: e.Number, Name: e.Name, Shape: e.ShapeOf(message.Call), ReplyShape: e.ShapeOf(message.Reply)}
	if e.Base != nil {
		m.LogBase = e.Base.Number
	}
	return m
}
