package schema

import "strings"

// suggest returns the end of an error about an unknown word: the likely intended one, or all of them.
func suggest(word string, known []string) string {
	if len(known) == 0 {
		return "; it takes none"
	}
	if near := nearest(word, known); near != "" {
		return "; did you mean " + near + "?"
	}
	return "; use one of " + strings.Join(known, ", ")
}

// nearest returns the known word within a slip of the fingers of word, if there is one.
func nearest(word string, known []string) string {
	best, limit := "", min(2, len(word)/2)
	for _, candidate := range known {
		if len(word) > len(candidate)+limit {
			continue
		}
		if d := editDistance(strings.ToLower(word), candidate); d <= limit {
			best, limit = candidate, d-1
		}
	}
	return best
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
