package schema

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// maxShifts is the most lanes that one error message lists as having moved since the lock.
const maxShifts = 12

// evolution compares a package with its lock. Each channel, RPC and field that is in the lock gets the
// minor version that added it. Anything new gets the next minor version.
type evolution struct {
	*checker
	lock *lock
}

func (c *checker) compareWithLock(l *lock) {
	e := evolution{c, l}
	c.pkg.Version = l.version
	c.pkg.Locked = l.version
	matched := map[*Struct]*lockedStruct{}
	for _, locked := range l.structs {
		s := e.find(locked)
		if s == nil || matched[s] != nil {
			e.reportBreaking(locked.pos, nil, "%s was removed or renamed, and is still sent by released builds",
				"restore it", locked.name)
			continue
		}
		matched[s] = locked
	}
	for _, s := range c.pkg.Structs {
		locked := matched[s]
		if locked == nil {
			locked = &lockedStruct{}
		}
		e.compareDirectives(s, locked)
		e.compareFields(s, locked, matched[s] == nil)
	}
}

// find returns the struct that a locked struct has become, or nil. It looks for a channel by the
// channel's name, so that the Go type of a channel can be renamed.
func (e evolution) find(locked *lockedStruct) *Struct {
	if locked.channel != nil {
		for _, s := range e.pkg.Structs {
			sameChannel := s.Channel != nil && s.Channel.Name == locked.channel.subject()
			// The Go name of an RPC is part of the protocol.
			if sameChannel && (locked.rpc == nil || s.Name == locked.name) {
				return s
			}
		}
	}
	if s := e.structs[locked.name]; s != nil {
		return s.Struct
	}
	return nil
}

// nextMinor sets the package's minor version to the locked minor version plus one, and returns the new minor version.
func (e evolution) nextMinor() int {
	e.pkg.Version.Minor = e.lock.version.Minor + 1
	return e.pkg.Version.Minor
}

// reportBreaking reports a change that is incompatible with released builds. format and args describe the change,
// and advice says how to undo it. order is the value for [Problem.Order], or nil.
func (e evolution) reportBreaking(pos token.Pos, order []string, format, advice string, args ...any) {
	message := fmt.Sprintf("%s; builds of version %s could not play with this one: %s, or run netgen lock --break",
		fmt.Sprintf(format, args...), e.lock.version, advice)
	e.problems = append(e.problems, Problem{Pos: pos, Message: message, Breaking: true, Order: order})
}

// compareDirectives compares a struct's //net:channel and //net:rpc with the lock. It also sets the Since field
// of the channel and of the RPC to the minor version that added each.
func (e evolution) compareDirectives(s *Struct, locked *lockedStruct) {
	// The parameter "was" is nil if the lock lacks the directive. The parameter "since" is nil if the source lacks it.
	compare := func(directive string, was *lockedLine, is string, since *int) {
		pos := s.Object.Pos()
		if d := e.structs[s.Name].directives[directive]; d != nil {
			pos = d.comment.Pos()
		}
		switch {
		case was == nil && since != nil:
			*since = e.nextMinor()
		case was == nil:
		case since == nil:
			e.reportBreaking(pos, nil, "%s has lost its //net:%s", "restore it", s.Name, directive)
		case was.text != is:
			e.reportBreaking(pos, nil, "%s was released as %s %q and is now %q", "restore it", s.Name, directive,
				was.text, is)
		default:
			*since = was.minor
		}
	}
	if s.Channel == nil {
		compare("channel", locked.channel, "", nil)
	} else {
		compare("channel", locked.channel, s.Channel.lockText(), &s.Channel.Policy.Since)
	}
	if s.RPC == nil {
		compare("rpc", locked.rpc, "", nil)
	} else {
		compare("rpc", locked.rpc, s.RPC.lockText(), &s.RPC.Since)
	}
}

// fieldsOf returns the names of the top-level fields that the lanes belong to, in order.
func fieldsOf(lanes []lockedLine) []string {
	var names []string
	for _, lane := range lanes {
		if name := lane.field(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// lanesOf returns the lanes that belong to one top-level field.
func lanesOf(lanes []lockedLine, field string) []lockedLine {
	return slices.DeleteFunc(slices.Clone(lanes), func(l lockedLine) bool { return l.field() != field })
}

// compareFields compares a struct's fields with the lock, and records in each field the minor version that added it.
func (e evolution) compareFields(s *Struct, locked *lockedStruct, isNew bool) {
	if isNew {
		for _, field := range s.Root.Fields {
			field.Minor = e.nextMinor()
		}
		e.nextMinor()
		return
	}
	current := s.lanes()
	was := fieldsOf(locked.lanes)
	is := fieldsOf(current)
	e.compareOrder(s, was, is, describeShifts(locked.lanes, current))
	for _, field := range s.Root.Fields {
		pos := fieldPos(s, field.Name)
		released := lanesOf(locked.lanes, field.Name)
		if len(released) > 0 {
			field.Minor = released[0].minor
			if change := describeDifference(released, lanesOf(current, field.Name)); change != "" {
				e.reportBreaking(pos, nil, "%s.%s has changed: %s%s", "restore it and add a new field at the end",
					s.Name, field.Name, change, describeShifts(locked.lanes, current))
			}
			continue
		}
		field.Minor = e.nextMinor()
		if locked.rpc != nil && s.RPC != nil && s.RPC.Command {
			e.reportBreaking(pos, nil, "%s.%s is new, and a command's fields are fixed", "put it in a new command",
				s.Name, field.Name)
		} else if path := refusesZero(field, field.Name); path != "" {
			e.reportBreaking(pos, nil,
				"%s.%s is new and does not accept zero, which is what older builds will leave in it", "let it be zero",
				s.Name, path)
		}
	}
}

// compareOrder reports the fields that were removed, or else the first field that is out of place. The parameter
// "was" lists the field names in the lock, and "is" lists them in the source. The text in "shifted" is appended
// to each message.
func (e evolution) compareOrder(s *Struct, was, is []string, shifted string) {
	removed := false
	for _, name := range was {
		if !slices.Contains(is, name) {
			removed = true
			e.reportBreaking(s.Object.Pos(), nil, "%s.%s was removed or renamed%s", "restore it, and leave it unused",
				s.Name, name, shifted)
		}
	}
	if removed || slices.Equal(is[:len(was)], was) {
		return
	}
	at := 0
	for is[at] == was[at] {
		at++
	}
	added := slices.DeleteFunc(slices.Clone(is), func(name string) bool { return slices.Contains(was, name) })
	fixedOrder := slices.Concat(was, added)
	if slices.Contains(was, is[at]) {
		e.reportBreaking(fieldPos(s, is[at]), fixedOrder, "%s.%s has moved to where %s was%s", "restore the order",
			s.Name, is[at], was[at], shifted)
	} else {
		e.reportBreaking(fieldPos(s, is[at]), fixedOrder, "%s.%s was inserted before %s%s", "move it to the end",
			s.Name, is[at], was[at], shifted)
	}
}

// describeDifference describes the first lane that differs from the lock, or returns "" if none does.
func describeDifference(was, is []lockedLine) string {
	for i := range max(len(was), len(is)) {
		switch {
		case i >= len(is):
			return fmt.Sprintf("%q is gone", was[i].text)
		case i >= len(was):
			return fmt.Sprintf("%q is new", is[i].text)
		case was[i].text != is[i].text:
			return fmt.Sprintf("%q is now %q", was[i].text, is[i].text)
		}
	}
	return ""
}

// describeShifts lists, for the end of a message, the lanes whose index has changed since the lock.
func describeShifts(was, is []lockedLine) string {
	places := map[string]int{}
	for i, lane := range is {
		places[lane.subject()] = i
	}
	var moved []string
	for from, lane := range was {
		if to, kept := places[lane.subject()]; kept && to != from {
			moved = append(moved, fmt.Sprintf("%s from %d to %d", lane.subject(), from, to))
		}
	}
	if extra := len(moved) - maxShifts; extra > 0 {
		moved = append(moved[:maxShifts], fmt.Sprintf("and %d more", extra))
	}
	if len(moved) == 0 {
		return ""
	}
	return " (lanes shift: " + strings.Join(moved, ", ") + ")"
}

// fieldPos returns the position of a top-level field. If the field is declared in another package, it
// returns the position of the struct.
func fieldPos(s *Struct, name string) token.Pos {
	for field := range s.Object.Type().Underlying().(*types.Struct).Fields() {
		if field.Name() == name && field.Pkg() == s.Object.Pkg() {
			return field.Pos()
		}
	}
	return s.Object.Pos()
}

// refusesZero returns the path of a value within n whose tags do not allow zero, or "" if there is no such value.
func refusesZero(n *layout.Node, path string) string {
	switch {
	case n.Nonzero, n.Origin != 0 && n.Kind != layout.Angle && !n.Wraps:
		return path
	case n.Kind == layout.Enum && n.Constants[0].Value != "0" && n.Constants[0].Value != `""`:
		return path
	case n.Inlined() != nil && n.Inlined().Nonzero:
		return path
	case n.Kind == layout.Union || n.Inline != "":
		return "" // it is empty, whatever its members or elements accept
	case n.Kind == layout.Array:
		return refusesZero(n.Elem, path+"[]")
	}
	for _, field := range n.Fields {
		if found := refusesZero(field, layout.Child(path, field.Name)); found != "" {
			return found
		}
	}
	return ""
}

// StartMajor moves p to the first version of its next major version, or to 1.0.0 if it has no lock.
func (p *Package) StartMajor() {
	p.Version = protocol.Version{Major: p.Locked.Major + 1}
	for _, s := range p.Structs {
		for _, field := range s.Root.Fields {
			field.Minor = 0
		}
		if s.Channel != nil {
			s.Channel.Policy.Since = 0
		}
		if s.RPC != nil {
			s.RPC.Since = 0
		}
	}
}
