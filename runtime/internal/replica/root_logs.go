package replica

import (
	"github.com/netgen-go/netgen/runtime/internal/bitset"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
)

// RootLogs remembers which retained logs the client has received for the root entity. Any other entity is despawned
// when a connection ends, but the root stays. So the game must be told to reset what it built from the root's logs.
type RootLogs struct {
	// methods holds the number of each such log's event method.
	methods bitset.Set
}

// Note remembers the log that a frame belongs to, if that is a log of the root. Call it before delivering the frame.
func (l *RootLogs) Note(f message.Frame, endpoint *rpc.Endpoint) {
	if f.Kind == message.LogBase && f.About == entity.RootID && f.Number < len(endpoint.Entries) {
		l.methods.Add(f.Number)
	}
}

// Reset passes an empty base to the game's Follow callback for each log that Note has remembered.
func (l *RootLogs) Reset(endpoint *rpc.Endpoint) {
	for number := range l.methods.All() {
		header := message.FrameHeader{Kind: message.LogBase, Number: number, About: entity.RootID}
		_ = endpoint.NewLink(0, false).Receive(message.Frame{FrameHeader: header}) // Note checked the number
		l.methods.Remove(number)
	}
}
