package schema

import "strings"

// unknownWord is the error for a directive, an argument, a key or a choice that netgen does not know.
type unknownWord struct {
	Typo
	// what describes the word, as in `tag key "stp"`.
	what string
	// known lists the words that would have been valid.
	known []string
}

func unknown(what, word string, known []string) error {
	return &unknownWord{Typo{word, nearest(word, known)}, what, known}
}

func (u *unknownWord) Error() string {
	switch {
	case len(u.known) == 0:
		return "unknown " + u.what + "; it takes none"
	case u.Right != "":
		return "unknown " + u.what + "; did you mean " + u.Right + "?"
	default:
		return "unknown " + u.what + "; use one of " + strings.Join(u.known, ", ")
	}
}

// nearest returns the known word that is closest to word, or "" if none is within two edits. For a short word the
// limit is lower: half of the word's length.
func nearest(word string, known []string) string {
	best := ""
	limit := min(2, len(word)/2)
	for _, candidate := range known {
		if len(word) > len(candidate)+limit {
			continue
		}
		if d := editDistance(strings.ToLower(word), candidate); d <= limit {
			best = candidate
			limit = d - 1
		}
	}
	return best
}

// editDistance returns the Levenshtein distance between a and b.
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
