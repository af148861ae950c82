package protocol

// Corrections sums up the corrections that one field has caused on a client. The size of a correction is how far a
// rollback moved a predicted value.
type Corrections struct {
	// Count is the number of corrections.
	Count uint64
	// Total is the sum of their sizes.
	Total float64
	// Largest is the size of the largest one.
	Largest float64
	// Last is the size of the latest one.
	Last float64
}
