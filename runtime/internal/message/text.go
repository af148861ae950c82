package message

import (
	"strings"
	"unicode"
)

// Cut returns at most limit bytes from the start of text, as valid UTF-8.
func Cut(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// Printable replaces control characters with spaces, so that a peer's text cannot forge a line of a log
// or drive a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
