package layout

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/netgen-go/netgen/runtime/wire"
)

// Printer writes the states of one struct as JSON, without generated code.
//
// An enum is printed as its constant's name, and a quaternion as an object with X, Y, Z and W. Bytes and
// custom values are in base 64. A map is a list of pairs unless its keys are strings. A float that is
// not finite is a string.
type Printer struct {
	root *Node
	plan *Plan
	// names caches the field names of each struct, quoted and followed by a colon.
	names map[*Node][]string
	// padded caches, for each slice, whether its elements take no bits and so are each followed by a 0 bit.
	padded map[*Node]bool
	// cursors has the position that printing has reached in each section of the state.
	cursors map[sectionKey]*cursor
	// public is the cursor for the public leaves of the top-level field that is being printed.
	public *cursor
	// private is the cursor for the owner-only leaves of the same field.
	private *cursor

	// out is the output of the current call.
	out []byte
	// state is the state that is being printed.
	state *wire.State
	// work is the work that the current call has done, not counting the bytes in out.
	work  int64
	limit Limit
	// err is the first failure of the current call.
	err error
}

// Limit bounds the cost of printing. Without it, a hostile layout could describe a huge amount of text
// in a value that takes no bits.
type Limit struct {
	// Bytes is the greatest length of the output.
	Bytes int64
	// Work is the most units of work. Each byte of the output costs one unit, and each value costs more.
	Work int64
}

// These are the costs of printing a value, in the units of [Limit.Work], on top of the cost of its bytes. One
// unit is about the time that it takes to write one byte.
const (
	valueWork = 4
	floatWork = 16
	textWork  = 64
)

// These errors say which part of a [Limit] was exceeded.
var (
	ErrTooLong     = errors.New("the text is too long")
	ErrTooMuchWork = errors.New("the text takes too much work")
)

type sectionKey struct {
	owner bool
	minor int
}

// cursor holds the indexes of the next word and the next blob of a section.
type cursor struct{ word, blob int }

// NewPrinter returns a printer for the struct at root.
func NewPrinter(root *Node) *Printer {
	return &Printer{
		root:    root,
		plan:    newPlan(root, false),
		names:   map[*Node][]string{},
		padded:  map[*Node]bool{},
		cursors: map[sectionKey]*cursor{},
	}
}

// Shape returns the shape that decodes the states which p prints.
func (p *Printer) Shape() *wire.Shape { return p.plan.Shape() }

// Append appends a state as JSON. It fails if a blob is malformed, or if the output exceeds 256 MiB.
func (p *Printer) Append(out []byte, state *wire.State) ([]byte, error) {
	out, _, err := p.AppendWithin(out, state, Limit{Bytes: 256 << 20, Work: math.MaxInt64})
	return out, err
}

// AppendWithin is [Printer.Append] with a limit. It also returns the work done, not counting the output's bytes.
func (p *Printer) AppendWithin(out []byte, state *wire.State, limit Limit) (_ []byte, work int64, _ error) {
	for _, s := range p.plan.Sections {
		p.cursors[sectionKey{s.Owner, s.Minor}] = &cursor{s.Leaves[0].Word, s.FirstBlob}
	}
	p.out = out
	p.state = state
	p.work = 0
	p.limit = limit
	p.err = nil
	p.object(p.root, func(field *Node) {
		p.public = p.cursors[sectionKey{false, field.Minor}]
		p.private = p.cursors[sectionKey{true, field.Minor}]
		p.work += textWork
		p.fromLanes(field)
	})
	out = p.out
	p.out = nil
	p.state = nil
	return out, p.work, p.err
}

// AppendText appends s as a JSON string. It also escapes the control characters that JSON would allow,
// because a terminal would act on them.
func AppendText(out []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string cannot fail
	for _, r := range string(quoted) {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

func (p *Printer) raw(text string) { p.out = append(p.out, text...) }

func (p *Printer) text(s string) {
	p.work += textWork + valueWork*int64(len(s))
	p.out = AppendText(p.out, s)
}

// list prints count items between a pair of brackets, and stops early if the limit is exceeded.
func (p *Printer) list(brackets string, count int, each func(i int)) {
	p.out = append(p.out, brackets[0])
	for i := 0; i < count && p.err == nil; i++ {
		if i > 0 {
			p.out = append(p.out, ',')
		}
		each(i)
		p.work += valueWork
		switch size := int64(len(p.out)); {
		case size > p.limit.Bytes:
			p.err = ErrTooLong
		case size+p.work > p.limit.Work:
			p.err = ErrTooMuchWork
		}
	}
	p.out = append(p.out, brackets[1])
}

func (p *Printer) object(n *Node, value func(*Node)) {
	names := p.names[n]
	if len(names) < len(n.Fields) {
		for _, field := range n.Fields {
			names = append(names, string(AppendText(nil, field.Name))+":")
		}
		p.names[n] = names
	}
	p.work += valueWork
	p.list("{}", len(n.Fields), func(i int) {
		p.raw(names[i])
		value(n.Fields[i])
	})
}

// fromLanes prints the next value of p.state, which has the layout n. It relies on each section storing its
// leaves in declaration order.
func (p *Printer) fromLanes(n *Node) {
	at := p.cursorOf(n)
	take := func() uint32 { return p.takeWord(n) }
	switch {
	case n.Kind == Struct && n.Inline != "":
		p.inline(n)
	case n.Kind == Struct:
		p.object(n, p.fromLanes)
	case n.Kind == Array:
		p.list("[]", n.Len, func(int) { p.fromLanes(n.Elem) })
	case n.IsBlob():
		at.blob++
		p.blob(n, p.state.Blobs[at.blob-1])
	case n.Kind == Quat:
		var q [4]float64
		wire.SetQuat(&q[0], &q[1], &q[2], &q[3], take(), take(), take(), take(), uint(n.Bits))
		p.quat(n, q)
	case n.Wide():
		p.scalar(n, wire.Join(take(), take()))
	case n.Lo < 0:
		p.scalar(n, int64(int32(take())))
	default:
		p.scalar(n, int64(take()))
	}
}

// cursorOf returns the place of the next leaf in the section that the leaf n is in.
func (p *Printer) cursorOf(n *Node) *cursor {
	if n.Owner {
		return p.private
	}
	return p.public
}

// takeWord returns the next word of p.state, which belongs to the leaf n.
func (p *Printer) takeWord(n *Node) uint32 {
	at := p.cursorOf(n)
	at.word++
	return p.state.Lanes[at.word-1]
}

func (p *Printer) blob(n *Node, data []byte) {
	switch {
	case len(data) > 0:
		r := wire.ReaderOn(data)
		p.serial(n, &r)
		if p.err == nil {
			p.err = r.Finish()
		}
	case n.Kind == String:
		p.raw(`""`)
	default:
		p.raw("null")
	}
}

// serial reads one value from the blob in r, and prints the value.
func (p *Printer) serial(n *Node, r *wire.Reader) {
	if p.err == nil {
		p.err = r.Err()
	}
	switch n.Kind {
	case Struct:
		p.object(n, func(field *Node) { p.serial(field, r) })
	case Array:
		p.list("[]", n.Len, func(int) { p.serial(n.Elem, r) })
	case String:
		p.text(r.Text(n.Len, n.Name))
	case Custom:
		p.text(base64.StdEncoding.EncodeToString([]byte(r.Text(n.Len, n.Name))))
	case Pointer:
		if r.Bool() {
			p.serial(n.Elem, r)
		} else {
			p.raw("null")
		}
	case Union:
		p.union(n, r)
	case Bytes, Slice, Map:
		p.container(n, r)
	case Quat:
		var q [4]float64
		wire.ReadQuat(r, &q[0], &q[1], &q[2], &q[3], uint(n.Bits), n.Name)
		p.quat(n, q)
	default:
		if n.PackedAsCount() {
			p.scalar(n, r.Int())
		} else {
			p.scalar(n, n.Lo+int64(r.Bits(uint(n.LaneBits()))))
		}
	}
}

// union prints null, or an object whose only key is the name of the member.
func (p *Printer) union(n *Node, r *wire.Reader) {
	number := wire.ReadMember(r, len(n.Fields), n.Name)
	if number == 0 {
		p.raw("null")
		return
	}
	member := n.Fields[number-1]
	p.list("{}", 1, func(int) {
		p.text(member.Name)
		p.raw(":")
		p.serial(member, r)
	})
}

func (p *Printer) container(n *Node, r *wire.Reader) {
	// The count is also limited by the bits that are left, in case the elements take no bits.
	// On the wire it is 0 for nil, and otherwise the length plus one.
	count := r.Below(min(n.Len, max(r.Remaining(), 0)+1)+2) - 1
	if n.Kind == Map {
		r.Align()
	}
	switch {
	case count < 0:
		p.raw("null")
	case n.Kind == Bytes:
		p.text(base64.StdEncoding.EncodeToString(r.Raw(uint64(count))))
	case n.Kind == Slice:
		padded := p.isPadded(n)
		p.list("[]", count, func(int) {
			p.serial(n.Elem, r)
			if padded {
				r.Bool()
			}
		})
	case n.Key.Kind == String:
		p.list("{}", count, func(int) { p.entry(n, r, "", ":", "") })
	default:
		p.list("[]", count, func(int) { p.entry(n, r, "[", ",", "]") })
	}
}

func (p *Printer) isPadded(slice *Node) bool {
	padded, known := p.padded[slice]
	if !known {
		padded = slice.Elem.MinBits() == 0
		p.padded[slice] = padded
	}
	return padded
}

func (p *Printer) entry(n *Node, r *wire.Reader, before, between, after string) {
	p.raw(before)
	p.serial(n.Key, r)
	p.raw(between)
	p.serial(n.Elem, r)
	p.raw(after)
	r.Align()
}

func (p *Printer) quat(n *Node, q [4]float64) {
	p.list("{}", len(q), func(i int) {
		p.out = append(p.out, '"', "XYZW"[i], '"', ':')
		p.float(n, q[i])
	})
}

func (p *Printer) scalar(n *Node, lane int64) {
	value := n.Origin + lane
	switch {
	case n.Kind == Bool:
		p.raw(strconv.FormatBool(lane != 0))
	case n.Kind == Int:
		if n.Signed() {
			p.out = strconv.AppendInt(p.out, value, 10)
		} else {
			p.out = strconv.AppendUint(p.out, uint64(value), 10)
		}
	case n.Kind == Enum && uint64(lane) < uint64(len(n.Constants)):
		p.text(n.Constants[lane].Name)
	case n.Kind == Enum:
		p.raw("null")
		p.err = wire.ErrEnum
	case n.Kind != Float:
		p.float(n, float64(value)*n.StepNum/n.StepDen)
	case n.Type == "float32":
		p.float(n, float64(math.Float32frombits(uint32(value))))
	default:
		p.float(n, math.Float64frombits(uint64(value)))
	}
}

func (p *Printer) float(n *Node, v float64) {
	size := 64
	if n.Type == "float32" {
		size = 32
		v = float64(float32(v))
	}
	p.work += floatWork
	if math.IsNaN(v) || math.IsInf(v, 0) {
		p.text(strconv.FormatFloat(v, 'g', -1, size))
	} else {
		p.out = strconv.AppendFloat(p.out, v, 'g', -1, size)
	}
}
