// Package geo has types that two games use.
package geo

// Vec is a point.
type Vec struct {
	X, Y float32 // in metres
}

// Turn has its components in another order than an engine's.
type Turn struct{ W, X, Y, Z float32 }

// Item has the name of one of the game's own types.
type Item struct{ Weight uint8 }
