package frame

// Op is what a stream message says about one slot.
type Op uint8

// The operations.
const (
	OpClose  Op = iota // the entity is gone, or out of view
	OpOpen             // a new epoch, with the entity's whole state
	OpUpdate           // changes within the epoch

	OpBits = 2
)
