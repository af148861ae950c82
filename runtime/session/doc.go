// Package session adds a lobby to a game. A session decides who may join, tracks who is ready and which scene is
// loaded, lets players rejoin, relays voice, and can move the game to a new host when the host is lost. The same
// simulation runs on a listen host, which is a player's own machine, and on a dedicated server.
//
// Like a server or a client, a [Session] does no I/O of its own, reads no clock, and belongs to the goroutine that
// updates it.
//
// # Host migration
//
// With [Options.Migration], the host chooses up to three guests as successors. It regularly sends each successor the
// migration state, which is the saved world together with what only the host knows about the players.
//
// Guests who lose the host try the old host first, and then each successor in turn. The successor whose turn it is
// becomes a provisional host: it starts a server from its migration state and accepts the other guests, but does not
// step the game. A provisional host takes over once most guests have reached it. It gives up if the old host turns
// out to be alive, or if another guest holds a fresher migration state.
//
//net:layer adapter
package session

//go:generate go tool netgen
