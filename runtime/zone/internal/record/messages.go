package record

import "github.com/netgen-go/netgen/runtime/protocol"

// Application is the message with which a spare, a server that has no zone yet, asks the lobby for a zone.
//
//net:sync
type Application struct {
	// Server is a random ID of the spare.
	Server string
	// Address is where players would reach the spare.
	Address string
	// Build describes the spare's protocol.
	Build []Package
	// TickRate is the spare's own setting, or 0 if the spare leaves the rate to the lobby.
	TickRate int32
	// SnapshotRate is the spare's own setting, or 0 if the spare leaves the rate to the lobby.
	SnapshotRate int32
	// Sent is when the spare sent the application, in nanoseconds since 1970.
	Sent int64
	// Checked is true once the spare has found that its clock agrees with the lobby's clock.
	Checked bool
}

// Answer is the lobby's reply to an [Application].
//
//net:sync
type Answer struct {
	// Sent repeats the application's Sent.
	Sent int64
	// Now is the lobby's time, in nanoseconds since 1970.
	Now int64
	// Refusal says why the spare can never serve this world. It is empty if the spare fits.
	Refusal string
	// Grant is nil unless the lobby gives the spare a zone.
	Grant *Grant
}

// Grant gives a zone to a spare.
type Grant struct {
	// Zone is an index into the Zones of Terms.
	Zone uint16
	// Epoch is the NATS revision at which the lobby wrote the spare's lease. It is higher for each new server of the
	// zone.
	Epoch uint64
	World World
	Terms Terms
}

// Terms is what all the servers of a world must agree on. The lobby takes the terms from its settings.
//
//net:sync
type Terms struct {
	// Build describes the lobby's protocol.
	Build []Package
	Zones []Zone
	// Hysteresis is how far past a border an entity goes before it is handed off.
	Hysteresis float32
	// Lease is the longest NATS outage that a server survives, in nanoseconds.
	Lease    int64
	TickRate int32
	// SnapshotRate is 0 for the default rate.
	SnapshotRate int32
}

// Zone is the name and the bounds of one zone.
type Zone struct {
	Name                   string
	MinX, MinY, MaxX, MaxY float32
}

// Topic is the kind of a [Message].
type Topic uint8

// The first five topics are the steps of a hand-off.
const (
	// Ask proposes a hand-off at the end of the message's Tick. The receiving zone may choose a later tick.
	Ask Topic = iota
	// Ready answers Ask. The receiving zone will run the message's Tick, and then pause briefly until the entities
	// arrive.
	Ready
	// Withdraw cancels an Ask.
	Withdraw
	// Deliver carries the [Parcel], which is the state of the entities and players that are handed off.
	Deliver
	// Receipt answers Deliver. The receiving zone's journal has the parcel.
	Receipt
	// Look reports the viewpoints that players have near the zone that gets the message.
	Look
)

// Message goes from the server of one zone to the server of another zone.
//
//net:sync
type Message struct {
	Topic Topic `net:"enum"`
	// From is the zone that sends the message.
	From uint16
	// Epoch is the epoch of the server that sends the message.
	Epoch uint64
	// Serial identifies the hand-off. A Look has no serial.
	Serial uint64
	// Tick is, in an Ask or a Ready, the last tick in which the old zone simulates the entities that are handed off.
	Tick protocol.Tick
	// Players lists, in an Ask or a Deliver, the players who must connect to the receiving zone before it answers.
	// In a Look, it lists the players who have no viewpoint near that zone.
	Players []protocol.Peer `net:"len=65536"`
	// Floor is set in a Deliver. It is the lowest Serial that the sending zone may still deliver to the receiving zone.
	Floor uint64
	// Parcel is set in a Deliver, and is nil otherwise.
	Parcel *Parcel
	// Eyes lists the viewpoints in a Look. In a Deliver, the entries have
	// no position, and name the players who were seeing the parcel's first entity.
	Eyes []Eye `net:"len=65536"`
}

// Eye is a viewpoint: a position that a player sees from.
type Eye struct {
	Peer protocol.Peer
	X, Y float32
}

// Rumour goes to every zone that knows a certain player. A rumour with a Code says that the player
// has left the world. A rumour without a Code says that the sending zone could be the player's home.
//
//net:sync
type Rumour struct {
	// From is the zone that sends the rumour.
	From uint16
	// Rank says how strongly the player's entities tie the player to the sending zone. The zone with the highest rank
	// becomes the player's home.
	Rank uint8
	// Code is the code of the refusal that says why the player has left.
	Code string
	// Reason is the text that says why the player has left.
	Reason string
}

// Directions is the control message with which a zone tells a client which servers to connect to.
//
//net:sync
type Directions struct {
	// Places lists the zones that the player needs.
	Places []Place
	// Lobby is the lobby's current address, or is empty if the zone does not know the address.
	Lobby string
	// Ticket is a renewed ticket, or is empty. Only the player's home renews tickets.
	Ticket string
	// Until is when Ticket expires, in seconds since 1970.
	Until int64
}

// Place says where the server of a zone is.
type Place struct {
	Zone uint16
	// Epoch is the server's epoch, or 0 if the zone has no known server.
	Epoch   uint64
	Address string
}
