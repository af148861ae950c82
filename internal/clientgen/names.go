package clientgen

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// CamelCase lowers the first word of a Go name, so that ID gives id, GoldLeft gives goldLeft and URLPath gives urlPath.
func CamelCase(name string) string {
	letters := []rune(name)
	capitals := 0
	for capitals < len(letters) && unicode.IsUpper(letters[capitals]) {
		capitals++
	}
	rest := letters[capitals:]
	// The last of several capitals starts the next word, unless all that follows is the s of a plural such as IDs.
	isPlural := len(rest) > 0 && rest[0] == 's' && (len(rest) == 1 || !unicode.IsLower(rest[1]))
	if capitals > 1 && len(rest) > 0 && unicode.IsLower(rest[0]) && !isPlural {
		capitals--
	}
	return strings.ToLower(string(letters[:capitals])) + string(letters[capitals:])
}

// Capitalise raises the first letter of a name.
func Capitalise(name string) string {
	letters := []rune(name)
	letters[0] = unicode.ToUpper(letters[0])
	return string(letters)
}

// qualifiedWord matches a name in a Go type. Its groups are the package, if there is one, and the name itself.
var qualifiedWord = regexp.MustCompile(`(?:([\pL\p{Nd}_]+)\.)?([\pL\p{Nd}_]+)`)

// splitTypeName returns the package name and an identifier for a Go type. The type arguments of a generic type
// become a part of the identifier, so that geo.Box[int32] gives geo and BoxInt32.
func splitTypeName(goType string) (packageName, identifier string) {
	words := qualifiedWord.FindAllStringSubmatch(goType, -1)
	parts := []string{words[0][2]}
	for _, word := range words[1:] {
		parts = append(parts, Capitalise(word[2]))
	}
	return words[0][1], strings.Join(parts, "")
}

// Scope is a set of names that are in use.
type Scope map[string]bool

// Claim adds a name to the scope and returns it. If the name is in use, it gets the lowest free number from 2.
func (s Scope) Claim(wanted string) string {
	name := wanted
	if strings.TrimRight(wanted, "0123456789") != wanted {
		// Without a separator, the second BoxInt64 would be BoxInt642.
		wanted += "_"
	}
	for number := 2; s[name]; number++ {
		name = wanted + strconv.Itoa(number)
	}
	s[name] = true
	return name
}
