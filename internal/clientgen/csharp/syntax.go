package csharp

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/netgen-go/netgen/internal/clientgen"
)

// This file has the pieces of C# syntax that the other files put together.

// maxListWidth is the most characters in a list that stays on one line. It leaves room for what comes before the list.
const maxListWidth = 72

func fitsOneLine(text string) bool { return len(text) <= maxListWidth && !strings.Contains(text, "\n") }

// call returns a call, whose arguments are on one line if they fit and otherwise on a line each.
func call(function string, args ...string) string {
	line := strings.Join(args, ", ")
	if fitsOneLine(line) {
		return function + "(" + line + ")"
	}
	return function + "(\n" + indent(strings.Join(args, ",\n")) + ")"
}

// newArray returns an expression that makes an array.
func newArray(elementType string, elements ...string) string {
	if len(elements) == 0 {
		return "global::System.Array.Empty<" + elementType + ">()"
	}
	line := strings.Join(elements, ", ")
	if fitsOneLine(line) {
		return "new " + elementType + "[] { " + line + " }"
	}
	return block("new "+elementType+"[]", strings.Join(elements, ",\n")+",")
}

// block returns a heading, and then lines between braces.
func block(heading string, lines ...string) string {
	if len(lines) == 0 {
		return heading + "\n{\n}"
	}
	return heading + "\n{\n" + indent(strings.Join(lines, "\n")) + "\n}"
}

// spacedBlock is [block] with an empty line between the members.
func spacedBlock(heading string, members ...string) string {
	if len(members) == 0 {
		return block(heading)
	}
	return block(heading, strings.Join(members, "\n\n"))
}

func indent(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = "    " + line
		}
	}
	return strings.Join(lines, "\n")
}

// quote returns a string literal that has only printable ASCII in it.
func quote(text string) string {
	var literal strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		switch {
		case unit == '"' || unit == '\\':
			fmt.Fprintf(&literal, `\%c`, unit)
		case unit < ' ' || unit > '~':
			fmt.Fprintf(&literal, `\u%04x`, unit)
		default:
			fmt.Fprintf(&literal, "%c", unit)
		}
	}
	return `"` + literal.String() + `"`
}

func float(x float64) string {
	if x == 0 && math.Signbit(x) {
		return "-0.0"
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

func integer[T int | int64](n T) string { return strconv.FormatInt(int64(n), 10) }

// withFlag appends a named argument that is true, or nothing.
func withFlag(args []string, name string, isSet bool) []string {
	if isSet {
		return append(args, name+": true")
	}
	return args
}

// documented puts a Go comment above a declaration.
func documented(comment, declaration string) string {
	if comment == "" {
		return declaration
	}
	// C# ends a line, and so a comment, at more characters than Go does.
	comment = strings.Map(func(r rune) rune {
		if r != '\n' && (unicode.IsControl(r) || r == '\u2028' || r == '\u2029') {
			return ' '
		}
		return r
	}, comment)
	comment = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(comment)
	if !strings.Contains(comment, "\n") {
		return "/// <summary>" + comment + "</summary>\n" + declaration
	}
	lines := []string{"/// <summary>"}
	for line := range strings.SplitSeq(comment, "\n") {
		lines = append(lines, strings.TrimRight("/// "+line, " "))
	}
	return strings.Join(append(lines, "/// </summary>", declaration), "\n")
}

const keywords = `abstract as base bool break byte case catch char checked class const continue decimal default delegate
	do double else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface
	internal is lock long namespace new null object operator out override params private protected public readonly ref
	return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof uint ulong
	unchecked unsafe ushort using virtual void volatile while __arglist __makeref __reftype __refvalue`

// escape adds an underscore to a name that C# reserves.
func escape(name string) string {
	if slices.Contains(strings.Fields(keywords), name) {
		return name + "_"
	}
	return name
}

// pascalCase returns the C# name of a Go type, field or constant.
func pascalCase(name string) string { return escape(clientgen.Capitalise(name)) }

// isSpellable reports whether C# allows the letters of a Go name. Its identifiers cannot have surrogate pairs.
func isSpellable(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return utf16.RuneLen(r) > 1 })
}
