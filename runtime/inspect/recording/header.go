package recording

import (
	"encoding/json"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/wire"
)

// header is the body of a file's header chunk. Events refer to a channel or an RPC by its index in the header.
type header struct {
	// Packages lists the packages of the recorded protocol, with their versions.
	Packages []message.Offer `json:"packages"`
	Channels []channelHeader `json:"channels"`
	RPCs     []rpcHeader     `json:"rpcs"`
}

type channelHeader struct {
	Name string `json:"name"`
	// Fields is the layout of the channel's struct. It is absent for a channel that only attaches a command to an
	// entity.
	Fields json.RawMessage `json:"fields,omitzero"`
}

type rpcHeader struct {
	Name string `json:"name"`
	// Fields is the layout of the RPC's struct.
	Fields json.RawMessage `json:"fields,omitzero"`
	// Reply is the layout of the reply's struct. It is absent if the RPC has no reply.
	Reply json.RawMessage `json:"reply,omitzero"`
}

// headerOf describes the protocol that a world uses.
func headerOf(w hooks.World) header {
	h := header{Packages: message.OffersOf(w.Packages())}
	for _, ch := range w.Channels() {
		h.Channels = append(h.Channels, channelHeader{Name: ch.Name, Fields: layoutOf(ch.ValueShape)})
	}
	for number := range w.MethodCount() {
		m := w.Method(number)
		h.RPCs = append(h.RPCs, rpcHeader{Name: m.Name, Fields: layoutOf(m.Shape), Reply: layoutOf(m.ReplyShape)})
	}
	return h
}

// layoutOf returns a shape's layout as JSON, or nil if there is no shape or the shape has no layout.
func layoutOf(shape *wire.Shape) json.RawMessage {
	if shape == nil || shape.Fields == "" {
		return nil
	}
	return json.RawMessage(shape.Fields)
}
