package rules

// Winner returns the index of the highest score. It reports a win only if that score has reached the goal and no other
// side has the same score.
func Winner[N ~uint8 | ~uint16 | ~uint32 | ~int16 | ~int32 | ~int64 | ~int](scores []N, goal N) (side int, won bool) {
	for i, score := range scores {
		if i == 0 || score > scores[side] {
			side = i
			won = score >= goal
		} else if score == scores[side] {
			won = false
		}
	}
	return side, won
}
