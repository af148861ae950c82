package bot

import (
	"encoding/binary"
	"encoding/json"
	"errors"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/transport"
)

// joinRoom returns a real client that asks for a room over one connection.
func (g *Game) joinRoom(conn *trackedConn, config client.Config) (*room.Client, error) {
	conn.exchange.isOpen = true
	game := session.Game{Protocol: g.protocol, Client: config}
	return room.Join(game, "server", room.QuickPlay(g.RoomKind, nil), session.Options{Network: oneConn{conn}})
}

// oneConn is a [session.Network] in which every address leads to the same connection.
type oneConn struct{ conn *trackedConn }

func (oneConn) Listen() (transport.Listener, string, error) { return nil, "", errors.ErrUnsupported }
func (n oneConn) Dial(string) transport.Dialer              { return n.conn }

// exchangeSkipper finds where a room's own stream begins. A server of rooms first sends replies in JSON, which a
// client's acknowledgements do not count.
type exchangeSkipper struct {
	// isOpen is true until the reply that lets the client into its room.
	isOpen bool
	// unparsed holds the start of a reply whose end has yet to arrive.
	unparsed []byte
}

// skip returns the part of the data that belongs to the room. Every reply to quick play fits in one piece.
func (s *exchangeSkipper) skip(data []byte) []byte {
	if !s.isOpen {
		return data
	}
	s.unparsed = append(s.unparsed, data...)
	for s.isOpen {
		header, headerSize := binary.Uvarint(s.unparsed)
		end := headerSize + int(header>>2)
		if headerSize <= 0 || end > len(s.unparsed) {
			return nil
		}
		var reply struct{ Entered *room.Info }
		// A piece that is not JSON is a goodbye, which the real client reports.
		_ = json.Unmarshal(s.unparsed[headerSize:end], &reply)
		s.isOpen = reply.Entered == nil
		s.unparsed = s.unparsed[end:]
	}
	return s.unparsed
}
