package gen

import (
	"bytes"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

const (
	// maxLineWidth is the width at which generated lines are broken. It is a little under 120 columns,
	// because the width of a formatted line is only estimated.
	maxLineWidth = 116
	// tabWidth is the number of columns that one level of indentation counts as.
	tabWidth = 4
	// maxTextWidth is the most bytes of a comment or of a string constant that go on one line.
	maxTextWidth = 96
)

// wrapLongLines breaks each line of unformatted Go source that would be wider than maxLineWidth once it is
// formatted. This must happen before formatting, because gofmt never breaks a long line itself.
func wrapLongLines(source []byte) []byte {
	wrapped := make([]byte, 0, len(source))
	indent := 0
	for text := range bytes.Lines(source) {
		line := measureLine(text)
		start := 0
		for _, offset := range line.chooseBreaks(maxLineWidth - indent*tabWidth) {
			wrapped = append(wrapped, text[start:offset]...)
			wrapped = append(wrapped, '\n')
			start = offset
		}
		wrapped = append(wrapped, text[start:]...)
		indent += line.opened
	}
	return wrapped
}

// measuredLine describes how one line of source will look once it is formatted.
type measuredLine struct {
	// width is an estimate of the line's columns, without its indentation.
	width int
	// opened is the number of brackets that the line opens, minus the number that it closes.
	opened int
	// points lists the places where the line can be broken, from left to right.
	points []breakPoint
}

// breakPoint is a place in a line where a line break would not end the statement.
type breakPoint struct {
	// offset is the position in the unformatted line, in bytes.
	offset int
	// column estimates the position in the formatted line.
	column int
	// depth is the number of brackets that the line has opened before this point.
	depth int
}

func measureLine(text []byte) measuredLine {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var tokens scanner.Scanner
	tokens.Init(file, text, nil, scanner.ScanComments)

	var line measuredLine
	for {
		pos, kind, literal := tokens.Scan()
		if kind == token.EOF {
			return line
		}
		size := len(literal)
		if literal == "" {
			size = len(kind.String())
		}
		line.width += size

		switch kind {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			line.opened++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			line.opened--
		case token.COMMA, token.LAND:
			point := breakPoint{offset: file.Offset(pos) + size, column: line.width, depth: line.opened}
			line.points = append(line.points, point)
		}
		line.width += spacesAround(kind)
	}
}

// spacesAround estimates how many spaces gofmt puts next to a token.
func spacesAround(kind token.Token) int {
	switch {
	case kind == token.COMMA, kind == token.COLON, kind.IsKeyword():
		return 1
	case kind == token.ASSIGN, kind == token.DEFINE, kind.Precedence() > 0:
		return 2
	default:
		return 0
	}
}

// chooseBreaks returns the offsets at which to break the line so that no piece is wider than the number of
// columns in room. It prefers the least deeply nested break point that fits, which keeps an argument on one line.
// Among equally nested points it takes the last.
func (l measuredLine) chooseBreaks(room int) (offsets []int) {
	// A point at the very end of the line, such as the comma after an item of a list, gains nothing.
	points := slices.DeleteFunc(l.points, func(point breakPoint) bool { return point.column+1 >= l.width })
	limit := room
	for l.width > limit && len(points) > 0 {
		best := 0
		for i, point := range points {
			if point.column <= limit && point.depth <= points[best].depth {
				best = i
			}
		}
		offsets = append(offsets, points[best].offset)
		// gofmt indents a continued line by one more level.
		limit = points[best].column + room - tabWidth
		points = points[best+1:]
	}
	return offsets
}

// cutAfterCommas cuts text into pieces of at most maxTextWidth bytes, as far as its commas allow.
func cutAfterCommas(text string) []string {
	var pieces []string
	piece := ""
	for part := range strings.SplitAfterSeq(text, ",") {
		if piece != "" && len(piece)+len(part) > maxTextWidth {
			pieces = append(pieces, piece)
			piece = ""
		}
		piece += part
	}
	return append(pieces, piece)
}
