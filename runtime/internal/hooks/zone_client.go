package hooks

import (
	"github.com/netgen-go/netgen/runtime/internal/multiconn"
	"github.com/netgen-go/netgen/runtime/transport"
)

// This file holds what the client's half of package zone needs.

type (
	// ConnectionSet is a client that shows what all of its servers send as one world.
	ConnectionSet = multiconn.Set
	// Connection is one connection of a [ConnectionSet].
	Connection = multiconn.Conn
	// Router opens and closes the connections of a [ConnectionSet].
	Router = multiconn.Router
)

// NewZoneDialer returns a dialer that makes a client take its connections from a router. Code other than a client may
// call the dialer's Dial method directly, and then gets a single connection from plain.
func NewZoneDialer(plain transport.Dialer, newRouter multiconn.NewRouter) transport.Dialer {
	return multiconn.NewDialer(plain, newRouter)
}
