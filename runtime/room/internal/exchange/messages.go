// Package exchange holds the messages with which a client finds its room, before the room's own handshake begins on the
// same stream. Each message is a JSON object. docs/wire.md describes them for clients in other languages.
package exchange

// Version is the version of the exchange, which every request names.
const Version = 1

// Op says what a request asks for.
type Op string

// The operations.
const (
	QuickPlay Op = "quickPlay"
	Create    Op = "create"
	ByCode    Op = "byCode"
	ByID      Op = "byId"
	Queue     Op = "queue"
	List      Op = "list"
	// Enter asks for the stream to be passed to a room in which the client has a seat.
	Enter Op = "enter"
)

// Request is a message from a client. Which fields it needs depends on its Op.
type Request struct {
	Version int `json:"rooms"`
	Op      Op  `json:"op"`
	// Player is the name that the player asks for.
	Player string `json:"player,omitzero"`
	// Credential is the password or ticket for the game's Auth.
	Credential string `json:"credential,omitzero"`
	// Ticket is a secret that the client chooses. It names the client's seat for as long as the seat lasts.
	Ticket string `json:"ticket,omitzero"`
	// Versions holds the versions of the client's packages, so that it is given a room on a server that can serve it.
	Versions Versions `json:"versions,omitempty"`

	// Kind is the name of a kind of room.
	Kind string `json:"kind,omitzero"`
	// Metadata is the metadata of a room to create, or the entries that a room must have in order to be chosen.
	Metadata map[string]string `json:"metadata,omitempty"`
	// Name is the name of a room to create.
	Name string `json:"name,omitzero"`
	// Private keeps a created room out of lists and quick play.
	Private bool `json:"private,omitzero"`
	// Code is a room's short code, as the player typed it.
	Code string `json:"code,omitzero"`
	// Room is a room's ID.
	Room string `json:"room,omitzero"`
	// Proof is [Location.Proof], from the server that last sent the client on.
	Proof string `json:"proof,omitzero"`

	// Rating is the player's skill, for the queue.
	Rating float64 `json:"rating,omitzero"`
	// Party is a secret that the members of a party share.
	Party string `json:"party,omitzero"`
	// PartySize is how many members the party has.
	PartySize int `json:"partySize,omitzero"`

	// After is [Page.Next] of the previous page of a list.
	After string `json:"after,omitzero"`
	// Limit is the most rooms in a page.
	Limit int `json:"limit,omitzero"`
}

// Reply is a message from a server. A reply that has none of Seat, Page, Redirect and Entered only says that the server
// is still working on the request. A refusal is not a reply, but the stream's goodbye.
type Reply struct {
	// Others holds the addresses of a few other servers, which the client can ask if this server stops answering.
	Others []string `json:"others,omitempty"`
	// Waiting is the client's progress in the queue.
	Waiting *Waiting `json:"waiting,omitzero"`
	// Seat says that a seat has been reserved.
	Seat *Seat `json:"seat,omitzero"`
	// Page answers a request for a list.
	Page *Page `json:"page,omitzero"`
	// Redirect says that the room to enter is on another server.
	Redirect *Location `json:"redirect,omitzero"`
	// Entered describes the room to which the rest of the stream belongs.
	Entered *Info `json:"entered,omitzero"`
}

// Seat says where a reserved seat is.
type Seat struct {
	// Room is the room's ID.
	Room string `json:"room"`
	// Address is the address of the room's server. It is empty if that server has not been told its own address.
	Address string `json:"address,omitzero"`
	// Here is true if the room is on the server that replied, so that the client can enter on the same connection.
	Here bool `json:"here,omitzero"`
}

// Location says where a room has gone.
type Location struct {
	// Address is the address of the room's server.
	Address string `json:"address"`
	// Proof shows the new server that the old server has given the room up. It is set only just after a move.
	Proof string `json:"proof,omitzero"`
}

// Waiting is a player's progress in the queue.
type Waiting struct {
	// Players is how many players are waiting for this kind of room.
	Players int `json:"players"`
	// Range is how far another player's rating may now be from this player's.
	Range float64 `json:"range"`
}

// Info describes a room.
type Info struct {
	// ID names the room for as long as it lasts.
	ID string `json:"id"`
	// Kind is the name of the room's kind.
	Kind string `json:"kind"`
	// Name is the name that the room was created with. A player may have chosen it.
	Name string `json:"name,omitzero"`
	// Code is the short code with which others can join. It is left out of lists.
	Code string `json:"code,omitzero"`
	// Metadata is what lists show and filters match. A player may have chosen it.
	Metadata map[string]string `json:"metadata,omitempty"`
	// Seats is the most players that the room takes.
	Seats int `json:"seats"`
	// Taken counts the seats of the players who are present, are away or have yet to arrive.
	Taken int `json:"taken"`
	// Private is true if the room is left out of lists and quick play.
	Private bool `json:"private,omitzero"`
	// Locked is true if the room takes no new players.
	Locked bool `json:"locked,omitzero"`
}

// Page is one page of a list of rooms.
type Page struct {
	// Rooms holds the rooms, oldest first.
	Rooms []Info `json:"rooms"`
	// Next asks for the next page. It is empty on the last page.
	Next string `json:"next,omitzero"`
}
