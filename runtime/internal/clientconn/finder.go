package clientconn

import (
	"bytes"

	"github.com/netgen-go/netgen/runtime/internal/replica"
)

// maxBytesBehindOldWorld is the most of a new server's first message that may arrive while the old world is still
// shown. A larger world takes long enough to send that the client must begin to acknowledge it.
const maxBytesBehindOldWorld = 64 << 10

// Finder is implemented by the dialer of package room, whose connections must find their room before they reach a
// server. A session that is given a Finder differs in two ways. It does not time out during the search. It also keeps
// the old world until the new one has arrived, so that a room's move to another server leaves no frame empty.
type Finder interface {
	// IsFindingRoom reports whether the latest connection has yet to reach its server.
	IsFindingRoom() bool
}

// ShowsOldWorld reports whether the world's entities are still those of the previous session.
func (s *Session) ShowsOldWorld() bool { return s.showsOldWorld }

// emptyWorld removes what the previous session left in the world. It runs the game's watchers.
func (s *Session) emptyWorld() {
	s.showsOldWorld = false
	replica.Empty(s.World)
	s.Config.RootLogs.Reset(s.World.RPC)
}

// receiveBehindOldWorld handles one of a server's first two messages while the old world is shown. It holds the welcome
// back until the new world has arrived.
func (c *Conn) receiveBehindOldWorld(data []byte) error {
	if c.heldWelcome == nil {
		c.heldWelcome = bytes.Clone(data)
		return nil
	}
	if err := c.dropOldWorld(); err != nil || !c.IsOpen() {
		return err
	}
	return c.receiveChanges(data)
}

// dropOldWorldIfLate stops waiting for the whole of a large new world.
func (c *Conn) dropOldWorldIfLate() {
	if c.heldWelcome == nil || c.inbox.Read <= maxBytesBehindOldWorld {
		return
	}
	if err := c.dropOldWorld(); err != nil {
		c.End(err)
	}
}

// dropOldWorld empties the world, and then applies the welcome that was held back.
func (c *Conn) dropOldWorld() error {
	welcome := c.heldWelcome
	c.heldWelcome = nil
	c.session.replacesShownWorld = c.session.World.Roster.Local != 0
	c.session.emptyWorld()
	if !c.IsOpen() {
		return nil // One of the game's watchers has closed the client.
	}
	return c.receiveWelcome(welcome)
}
