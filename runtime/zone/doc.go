// Package zone runs one world on many servers, each the authority for an area of the world.
//
// A [Lobby] declares the zones, gives each zone to a [Server] under a lease, and admits players.
// A client is an ordinary client that connects through a [Dialer]. Entities are handed off from
// server to server as they move, and gameplay code is the same as on one server.
//
// Each player has one home: the zone that runs the player's RPCs and shows the player its root entity. Each zone has a
// journal, which is a log of its checkpoints and hand-offs. When a server dies, the next server of the zone continues
// from the journal. Each new server of a zone gets a higher number, called its epoch.
//
// The servers agree through NATS JetStream: see the subpackage nats. Apart from the Run methods,
// nothing in this package reads a clock or blocks, so package zonetest can simulate a world exactly.
//
//net:layer adapter
package zone

import (
	"errors"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
)

// Broker is a connection to NATS, from package nats or zonetest. It serves one lobby or server at a time.
type Broker = broker.Broker

// NotReady is the code of a refusal while a zone has no server. A client tries again until its Timeout.
const NotReady protocol.Code = "NOT_READY"

var (
	// ErrLeaseLost ends a server that could not renew its lease in time, or whose zone has a newer server.
	ErrLeaseLost = errors.New("the server has lost its zone's lease")
	// ErrMismatch ends a lobby or a server that does not fit the world that it has joined.
	ErrMismatch = errors.New("it does not match the world")
)
