// Package message holds every format that a server and a client exchange, each with its writer beside its reader.
// docs/wire.md specifies the same formats for other languages.
//
// A connection has a reliable stream and unreliable datagrams.
//
// The stream carries messages, cut into pieces by an [Outbox] and joined by an [Inbox]. The client's first message
// is a [Hello], and the server's first is a [Welcome]. Each later message of the server's is one snapshot's ordered
// changes (see [ChangesWriter]), and each later message of the client's is a run of RPC frames (see [Frame]).
// Either end may finish with a [Goodbye].
//
// The server's datagrams are [SnapshotDatagram]s, and the client's are [ClientDatagram]s.
//
// A slot is the small number that stands for an entity on one connection. An epoch is the time from when a slot's
// entity is sent whole until the slot is closed or an entity is sent whole again. A record holds the deltas of one
// entity's datagram channels. A run is several frames, or several commands, one after another.
//
// The package knows nothing of entities, and keeps only the state that a format itself needs.
package message
