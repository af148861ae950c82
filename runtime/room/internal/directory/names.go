package directory

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"
	"unicode"
)

const (
	// codeAlphabet is Crockford's base 32, which leaves out the letters that look like digits.
	codeAlphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	// codeLength gives about a thousand million codes.
	codeLength = 6
	// randomIDCharacters is the length of an ID's random part, which has 5 bits in each character.
	randomIDCharacters = 13
)

// NewID returns an ID for a room. IDs sort by the time at which they were made, so a list keeps a steady order.
func NewID(now time.Time) string {
	return fmt.Sprintf("%011X%s", now.UnixMilli(), rand.Text()[:randomIDCharacters])
}

// NewCode returns a code that no room in the directory has.
func (d *Directory) NewCode() string {
	for {
		code := make([]byte, codeLength)
		_, _ = rand.Read(code) // Read never fails.
		for i, random := range code {
			code[i] = codeAlphabet[int(random)%len(codeAlphabet)]
		}
		if d.byCode[string(code)] == nil {
			return string(code)
		}
	}
}

// NormaliseCode undoes what people do to a code when they copy it. It ignores letter case, spaces and punctuation, and
// reads O as zero, and I or L as one.
func NormaliseCode(typed string) string {
	return strings.Map(func(r rune) rune {
		r = unicode.ToUpper(r)
		switch {
		case r == 'O':
			return '0'
		case r == 'I' || r == 'L':
			return '1'
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return r
		default:
			return -1
		}
	}, typed)
}
