// Package session puts a lobby round a game: who may join, who is ready, which scene
// is loaded, rejoining, voice, and carrying on when the host goes. One simulation
// runs in both of its shells, a player's listen host and a dedicated server.
//
// Like a server or a client, a [Session] does no I/O of its own, reads no clock, and
// belongs to the goroutine that updates it.
//
//net:layer adapter
package session

//go:generate go tool netgen
