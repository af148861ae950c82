package schema

import (
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// LockFile is the name of the file that records a package's released layout. It is Go source and not a
// data file, because the cache of go vet notices changes only in Go files.
const LockFile = "net_lock.go"

// lockFormat is the version of the syntax of the lines in a lock.
const lockFormat = 1

// lock is a parsed lock file. The file holds a list of string literals:
//
//	"format 1"
//	"version 1.1.0"
//	"struct Vitals"
//	"  1.0 channel life ownership=server prediction=none datagrams"
//	"  1.0 lane Health uint8"
//	"  1.1 lane Armour uint8"
//
// Each indented line starts with the version that added it.
type lock struct {
	version protocol.Version
	structs []*lockedStruct
}

// lockedStruct is what the lock records about one struct.
type lockedStruct struct {
	name string
	// pos is the position of the struct's line in the lock file.
	pos token.Pos
	// channel is nil unless the struct was released as a channel.
	channel *lockedLine
	// rpc is nil unless the struct was released as an RPC or a command.
	rpc *lockedLine
	// lanes has a line for each lane and blob, in declaration order.
	lanes []lockedLine
}

// lockedLine is one indented line of a lock. The layout hash is made from the printed form of this
// type, so its fields and their order must not change.
type lockedLine struct {
	// minor is the minor version that added the line.
	minor int
	// text is the rest of the line after its keyword, which is "channel", "rpc" or "lane".
	text string
}

// subject returns a line's first word: a channel's name, or a lane's path.
func (l lockedLine) subject() string {
	word, _, _ := strings.Cut(l.text, " ")
	return word
}

// field returns the top-level field that a lane is in.
func (l lockedLine) field() string { return l.text[:strings.IndexAny(l.text+" ", " .[")] }

func (c *Channel) lockText() string {
	path := "datagrams"
	if c.Policy.Reliable {
		path = "reliable"
	}
	return fmt.Sprintf("%s ownership=%s prediction=%s %s", c.Name, c.Policy.Ownership, c.Policy.Prediction, path)
}

func (r *RPC) lockText() string {
	d := r.describe()
	text := d.Kind + " to=" + d.To
	if r.Unreliable {
		text += " unreliable"
	}
	if r.Reply != nil {
		text += " reply=" + r.Reply.Name
	}
	return text
}

// lanes returns a line for each of the struct's lanes and blobs.
func (s *Struct) lanes() []lockedLine {
	var lines []lockedLine
	for _, field := range s.Root.Fields {
		for _, row := range field.Rows(field.Name) {
			lines = append(lines, lockedLine{field.Minor, row.String()})
		}
	}
	return lines
}

// LockLines returns the lines of a lock that records p as it is now.
func (p *Package) LockLines() []string {
	lines := []string{fmt.Sprint("format ", lockFormat), "version " + p.Version.String()}
	add := func(minor int, kind, text string) {
		lines = append(lines, fmt.Sprintf("  %d.%d %s %s", p.Version.Major, minor, kind, text))
	}
	for _, s := range p.Structs {
		lines = append(lines, "struct "+s.Name)
		if s.Channel != nil {
			add(s.Channel.Policy.Since, "channel", s.Channel.lockText())
		}
		if s.RPC != nil {
			add(s.RPC.Since, "rpc", s.RPC.lockText())
		}
		for _, lane := range s.lanes() {
			add(lane.minor, "lane", lane.text)
		}
	}
	return lines
}

var (
	lockFormatLine = regexp.MustCompile(`^format ([1-9]\d*)$`)
	lockVersion    = regexp.MustCompile(`^version ([1-9]\d{0,3})\.(\d{1,4})\.0$`)
	lockEntry      = regexp.MustCompile(`^  (\d+)\.(\d{1,4}) (channel|rpc|lane) (\S.*)$`)
)

// readLock parses a lock file. If the file cannot be read, it reports why and returns nil.
func (c *checker) readLock(file *ast.File) *lock {
	var literals []*ast.BasicLit
	for node := range ast.Preorder(file) {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			literals = append(literals, literal)
		}
	}
	damaged := func(pos token.Pos, what string) *lock {
		c.report(pos, "%s is damaged: %s; restore it from version control", LockFile, what)
		return nil
	}
	if len(literals) < 2 {
		return damaged(file.Package, "it has no format or no version")
	}
	text := func(i int) string {
		// A literal that cannot be unquoted gives "", which is then refused as a damaged line.
		unquoted, _ := strconv.Unquote(literals[i].Value)
		return unquoted
	}
	format := lockFormatLine.FindStringSubmatch(text(0))
	if format == nil {
		return damaged(literals[0].Pos(), "it does not start with its format")
	}
	if format[1] != strconv.Itoa(lockFormat) {
		c.report(literals[0].Pos(), "%s has format %s, and this netgen reads format %d; upgrade netgen",
			LockFile, format[1], lockFormat)
		return nil
	}
	version := lockVersion.FindStringSubmatch(text(1))
	if version == nil {
		return damaged(literals[1].Pos(), "this is not a version")
	}
	l := &lock{}
	l.version.Major, _ = strconv.Atoi(version[1])
	l.version.Minor, _ = strconv.Atoi(version[2])
	for i := 2; i < len(literals); i++ {
		if !l.addLine(text(i), literals[i].Pos()) {
			return damaged(literals[i].Pos(),
				"this line cannot be read, repeats an earlier one, or is from another version than the lock's")
		}
	}
	return l
}

// addLine adds a struct's line or an indented line to the lock, and reports whether the line is valid.
func (l *lock) addLine(text string, pos token.Pos) bool {
	if name, ok := strings.CutPrefix(text, "struct "); ok {
		repeated := slices.ContainsFunc(l.structs, func(s *lockedStruct) bool { return s.name == name })
		l.structs = append(l.structs, &lockedStruct{name: name, pos: pos})
		return token.IsIdentifier(name) && !repeated
	}
	entry := lockEntry.FindStringSubmatch(text)
	if entry == nil || len(l.structs) == 0 || entry[1] != strconv.Itoa(l.version.Major) {
		return false
	}
	s := l.structs[len(l.structs)-1]
	line := lockedLine{text: entry[4]}
	line.minor, _ = strconv.Atoi(entry[2])
	repeated := false
	switch entry[3] {
	case "channel":
		repeated = s.channel != nil
		s.channel = &line
	case "rpc":
		repeated = s.rpc != nil
		s.rpc = &line
	default:
		s.lanes = append(s.lanes, line)
	}
	return line.minor <= l.version.Minor && !repeated
}
