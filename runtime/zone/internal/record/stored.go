package record

import "github.com/netgen-go/netgen/runtime/protocol"

// World holds what the first lobby of a world decides, and every later lobby keeps.
//
//net:sync
type World struct {
	// Start is the time of tick 0, in nanoseconds since 1970.
	Start    int64
	TickRate uint16
	// Key is the private key that signs tickets, in PEM.
	Key string
	// Zones lists the names of the zones, by number. A later lobby may add names at the end.
	Zones []string
}

// Counter keeps player numbers unique across restarts of the lobby.
//
//net:sync
type Counter struct {
	// Last is the highest player number that any lobby has reserved.
	Last protocol.Peer
}

// Lease says which server has a zone.
//
//net:sync
type Lease struct {
	// Server is the ID from the server's [Application].
	Server string
	// Address is where players reach the server.
	Address string
	// Terms is a hash of the [Terms] under which the lease was granted.
	Terms uint64
	// Epoch is the revision at which the lobby wrote the lease. It is 0 until the server's first renewal.
	Epoch uint64
	// Renewal counts the server's renewals of the lease.
	Renewal uint64
	// Ready is true once the server has stored a checkpoint, and so accepts players.
	Ready bool
	// Released is true once the server has given up the zone.
	Released bool
}

// Package identifies one package of a game's protocol. A list of packages describes a build.
type Package struct {
	Name         string
	Major, Minor uint16
	// Hash is the hash of the package's layout at that version.
	Hash uint64
}

// Cargo is the exported state of some entities and players.
type Cargo struct {
	// Build describes the protocol of the server that exported the state.
	Build    []Package
	Entities []Entity `net:"len=16777216"`
	Players  []Player `net:"len=16777216"`
}

// Entity is the exported state of one entity.
type Entity struct {
	ID protocol.ID
	// State is what the runtime exports: the entity's channels, commands and counters.
	State []byte `net:"len=16777216"`
	// Private is what the game's Pack returned.
	Private []byte `net:"len=16777216"`
}

// Player is the state that a player's home keeps for the player.
type Player struct {
	Peer protocol.Peer
	Name string
	// Calls is the sequence number of the player's last RPC that any zone has run.
	Calls uint64
	// Focus lists the entities that the player sees from, if the game has set a focus.
	Focus []protocol.ID `net:"len=16777216"`
}

// Parcel is the content of one hand-off.
//
//net:sync
type Parcel struct {
	// From is the sending zone.
	From uint16
	// To is the receiving zone.
	To uint16
	// Serial is the hand-off's sequence number among all the hand-offs from the sending zone.
	Serial uint64
	// Tick is the last tick in which the sending zone simulated the parcel's entities.
	Tick protocol.Tick
	// Began is when the sending zone began the hand-off, in nanoseconds since 1970.
	Began int64
	// Owner is the owner of the entity that crossed the border.
	Owner protocol.Peer
	Cargo
}

// Step is the kind of a [Change].
type Step uint8

// The first four steps are about hand-offs, and the last two are about players.
const (
	// Leaving says that the zone may hand off the parcel's entities at any time from now on, so the zone's next server
	// must not keep those entities.
	Leaving Step = iota
	// Stayed says that a hand-off was cancelled before its entities left the zone.
	Stayed
	// Settled says that the receiving zone has stored a hand-off.
	Settled
	// Arrived says that a parcel from another zone has been imported.
	Arrived
	// Joined says that a new player has joined the world in this zone.
	Joined
	// Left says that a player has gone, together with the listed entities.
	Left
)

// Change is an event that a journal records between two checkpoints.
type Change struct {
	Step Step `net:"enum"`
	// Parcel has only a Serial for Stayed and Settled, and only a Cargo for Joined and Left.
	Parcel
	// Floor is, for Arrived, the Floor of the [Message] that delivered the parcel.
	Floor uint64
	// Until is, for Joined, when the player's ticket expires, in seconds since 1970.
	Until int64
}

// Entry is one entry of a zone's journal. An entry with neither Changes nor a Piece is a claim.
// A claim is the first entry that each server writes.
//
//net:sync
type Entry struct {
	// Epoch is the epoch of the server that wrote the entry.
	Epoch uint64
	// Number is the entry's sequence number among the entries that the same server wrote, starting at 1.
	Number uint64
	// LastID is set only in a server's first entry. The entities which that server spawns get higher IDs.
	LastID  protocol.ID
	Changes []Change `net:"len=16777216"`
	Piece   *Piece
}

// Piece is part of an encoded [Checkpoint]. A whole checkpoint replaces every entry before its first piece.
type Piece struct {
	// Index is this piece's position in the checkpoint, starting at 0.
	Index uint32
	// Count is the number of pieces in the checkpoint.
	Count uint32
	Data  []byte `net:"len=16777216"`
}

// Checkpoint is the whole state of a zone.
//
//net:sync
type Checkpoint struct {
	// Tick is the last tick that the zone had run.
	Tick protocol.Tick
	// LastID is the ID of the last entity that the zone had spawned.
	LastID protocol.ID
	// Serial is the sequence number of the zone's newest hand-off.
	Serial uint64
	// OwnOnly is the setting of the world's PredictOwnOnly.
	OwnOnly bool
	// Cargo holds the entities and players that are not being handed off.
	Cargo
	// Outbox lists the hand-offs from this zone that have no receipt yet.
	Outbox []Parcel `net:"len=16777216"`
	// Inboxes has an entry for each zone that has sent this zone a message.
	Inboxes []Inbox
	// Entered lists the players who have recently joined the world in this zone.
	Entered []Entered `net:"len=16777216"`
}

// Inbox records which hand-offs have arrived from one other zone.
type Inbox struct {
	// From is the sending zone.
	From uint16
	// Floor is the lowest hand-off sequence number that the sending zone may still send. That zone has finished every
	// hand-off with a lower number.
	Floor uint64
	// Serials lists the hand-offs at or above Floor that have arrived.
	Serials []uint64 `net:"len=16777216"`
}

// Entered records that a player has used a ticket from the lobby, so that the ticket cannot be used to join again.
type Entered struct {
	Peer protocol.Peer
	// Until is when the ticket expires, in seconds since 1970.
	Until int64
}
