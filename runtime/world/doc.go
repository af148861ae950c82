// Package world is what gameplay code imports: entities, their channels, and the messages between machines.
// The same code runs on a dedicated server, on a host, in single player and on a client.
//
// A World comes from package server or client, and belongs to the goroutine that updates it.
package world

// The compiler builds each generic method here again for every struct that a game declares. So those methods do as
// little as they can. They convert between *T and erased.Value, and leave the rest to a type that is not generic, such
// as untypedChannel, which is compiled once.
