// Package room runs many small matches behind one address. Each match is a room, and each room is a session: it has a
// roster, and its players can rejoin. Gameplay code is the same as for a single match.
//
// A [Server] creates rooms when players ask for them, and removes them when they are empty. A client calls [Join] with
// a [Request], such as [QuickPlay] or [ByCode]. Servers that share a [Cluster] share their rooms and their queue, and
// [Server.Drain] moves live rooms from one of them to another.
//
// Package room/serve opens the ports for a Server, and package room/nats provides a Cluster.
//
//net:layer adapter
package room
