// Package world is what gameplay code imports: entities, their channels, and
// the messages between machines. The same code runs on a dedicated server, on a
// host, in single player and on a client.
//
// A World comes from package server or client, and belongs to the goroutine
// that updates it.
package world
