// Package foreign has types that generated code in another package cannot name.
package foreign

// Vec is an ordinary vector.
type Vec struct{ X, Y, Z float32 }

// Quat is a quaternion with the same fields as the Quat of the mgl32 maths library.
type Quat struct {
	W float32
	V [3]float32
}

type level uint8

type item struct{ Level level }

type stats struct{ Luck int16 }

// Chest promotes the fields of an unexported struct, and holds unexported types.
type Chest struct {
	stats
	Items []item
	Best  *item
	ByID  map[level]item
}
