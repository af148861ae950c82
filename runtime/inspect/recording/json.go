package recording

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// lineStart holds the leading fields of an event's line of JSON. The event's name, value or channels are appended after
// these fields.
type lineStart struct {
	Seconds    float64       `json:"seconds"`
	Tick       uint64        `json:"tick"`
	Event      string        `json:"event"`
	Peer       protocol.Peer `json:"peer,omitzero"`
	Entity     protocol.ID   `json:"entity,omitzero"`
	Owner      protocol.Peer `json:"owner,omitzero"`
	Prefab     uint32        `json:"prefab,omitzero"`
	Parent     protocol.ID   `json:"parent,omitzero"`
	Teleported bool          `json:"teleported,omitzero"`
}

// jsonPrinter prints a file's events as lines of JSON. It decodes values with the layouts in the file's header, and so
// needs none of the game's code.
type jsonPrinter struct {
	reader tickReader
	header *header
	// channels holds a printer for each channel in the header.
	channels []*layout.Printer
	// rpcs holds a printer for each RPC in the header.
	rpcs []*layout.Printer
	// replies holds a printer for the reply of each RPC in the header.
	replies []*layout.Printer
	// empty prints an empty struct. It stands in for every type that has no layout.
	empty *layout.Printer

	out *bufio.Writer
	// line is the line that is being built. It is written only when it is complete, so an error leaves no partial line.
	line []byte
	// limit holds the longest line that is allowed, and the amount of work that remains.
	limit layout.Limit
	// err is the first error that the file's content caused.
	err error
	// writeErr is the first error from writing the output.
	writeErr error
}

// WriteJSON writes each event as a line of JSON. It stops with [protocol.TooLarge] if the text would be far larger than
// the file, as when a huge array changes at every tick.
func (f *File) WriteJSON(to io.Writer) error {
	if to == nil {
		return errors.New("print a recording: the writer is nil")
	}
	t := newJSONPrinter(f, to)
	r := &t.reader

	err := t.err
	if err == nil && f.seekPoints != nil {
		err = r.seek(f, f.seekPoints[0])
	}
	for err == nil && !r.atEnd() {
		if r.nextKind == startChunk {
			// The connect line carries the time of the start chunk, and precedes that chunk's events.
			r.current = r.next
			t.print(lineStart{Event: "connect", Peer: r.current.localPeer})
		}
		err = r.applyNext(t.printEvent)
	}
	return cmp.Or(t.writeErr, t.out.Flush(), err)
}

// newJSONPrinter parses the layouts in a file's header. If a layout is invalid, the printer's err field is set.
func newJSONPrinter(f *File, to io.Writer) *jsonPrinter {
	t := &jsonPrinter{
		header: &f.header,
		empty:  layout.NewPrinter(&layout.Node{Kind: layout.Struct}),
		out:    bufio.NewWriter(to),
		limit:  layout.Limit{Bytes: maxLineBytes(f.end), Work: maxPrintWork(f.end)},
	}
	events := &t.reader.events
	events.rpcCount = len(f.header.RPCs)
	events.maxWords = maxPrintedWords(f.end)
	events.world.sharedZerosAreFree = true

	for _, c := range f.header.Channels {
		printer := t.parseLayout(c.Name, c.Fields)
		t.channels = append(t.channels, printer)
		events.channels = append(events.channels, channelCodec{shape: printer.Shape(), view: wire.Whole})
	}
	for _, rpc := range f.header.RPCs {
		t.rpcs = append(t.rpcs, t.parseLayout(rpc.Name, rpc.Fields))
		t.replies = append(t.replies, t.parseLayout(rpc.Name, rpc.Reply))
	}
	return t
}

// fail stores err in t.err, unless an earlier error is already there. A nil err changes nothing.
func (t *jsonPrinter) fail(err error) {
	switch {
	case t.err != nil:
	case errors.Is(err, layout.ErrTooLong):
		t.err = tooLarge("a line would take over %d MiB, which is the limit for a file of its size", t.limit.Bytes>>20)
	case errors.Is(err, layout.ErrTooMuchWork):
		t.err = tooLarge("its values spell out to more text than a file of its size may")
	default:
		t.err = err
	}
}

// parseLayout returns a printer for one layout in the header, or t.empty if the layout is absent or invalid.
func (t *jsonPrinter) parseLayout(name string, fields json.RawMessage) *layout.Printer {
	if fields == nil || t.err != nil {
		return t.empty
	}
	root, err := layout.Parse(fields)
	if err != nil {
		t.fail(fmt.Errorf("the recording's layout of %q: %w", name, err))
		return t.empty
	}
	return layout.NewPrinter(root)
}

// beginLine starts a new line with the reader's time and the given fields, and leaves the JSON object open.
func (t *jsonPrinter) beginLine(l lineStart) {
	now := &t.reader.current
	l.Seconds = now.position.Seconds()
	l.Tick = uint64(now.snapshot) * uint64(now.ticksPerSnapshot)
	object, _ := json.Marshal(l) // Marshal cannot fail, because Seconds is finite.
	t.line = append(t.line[:0], object[:len(object)-1]...)
}

func (t *jsonPrinter) appendRaw(text string) { t.line = append(t.line, text...) }

// nameWork is the extra work that is charged for each byte of a name, because a name is quoted again every time that it
// is printed.
const nameWork = 4

func (t *jsonPrinter) appendQuoted(name string) {
	t.line = layout.AppendText(t.line, name)
	t.limit.Work -= nameWork * int64(len(name))
}

func (t *jsonPrinter) appendValue(printer *layout.Printer, state *wire.State) {
	if t.err != nil {
		return
	}
	line, work, err := printer.AppendWithin(t.line, state, t.limit)
	t.line = line
	t.limit.Work -= work
	t.fail(err)
}

// endLine closes the line's JSON object, and writes the line unless an error has occurred.
func (t *jsonPrinter) endLine() {
	t.appendRaw("}\n")
	t.limit.Work -= int64(len(t.line))
	if t.limit.Work < 0 {
		t.fail(layout.ErrTooMuchWork)
	}
	if t.err == nil && t.writeErr == nil {
		_, t.writeErr = t.out.Write(t.line)
	}
}

// print writes a line that has only the leading fields.
func (t *jsonPrinter) print(l lineStart) {
	t.beginLine(l)
	t.endLine()
}

// printEvent prints an event that is about to be applied, so the reader's world is still as it was before the event.
func (t *jsonPrinter) printEvent(e *event) error {
	entityExists := t.reader.world().entities[e.id] != nil
	switch {
	case e.op == opPeers:
		t.printPeers(e.peers)
	case e.op == opOpen:
		t.printOpen(e, entityExists)
	case e.op == opChange && !e.unchanged:
		t.printChange(e)
	case e.op == opClose && entityExists:
		t.print(lineStart{Event: "despawn", Entity: e.id})
	case e.op == opRPC:
		t.printRPC(e.id, &e.rpc)
	}
	return cmp.Or(t.err, t.writeErr)
}

func (t *jsonPrinter) printPeers(peers []protocol.Peer) {
	for _, peer := range peers {
		l := lineStart{Event: "join", Peer: peer}
		if t.reader.world().peers[peer] {
			l.Event = "leave"
		}
		t.print(l)
	}
}

func (t *jsonPrinter) printChange(e *event) {
	v := &e.values[0]
	t.beginLine(lineStart{Event: "change", Entity: e.id})
	t.appendRaw(`,"name":`)
	t.appendQuoted(t.header.Channels[v.channel].Name)
	t.appendRaw(`,"value":`)
	t.appendValue(t.channels[v.channel], &v.state)
	t.endLine()
}

func (t *jsonPrinter) printOpen(e *event, entityExists bool) {
	l := lineStart{
		Event: "spawn", Entity: e.id, Owner: e.owner, Prefab: e.prefab, Parent: e.parent, Teleported: e.teleported,
	}
	if entityExists {
		l.Event = "restate"
	}
	t.beginLine(l)
	t.appendRaw(`,"channels":{`)
	for i := range e.values {
		if i > 0 {
			t.appendRaw(",")
		}
		v := &e.values[i]
		t.appendQuoted(t.header.Channels[v.channel].Name)
		t.appendRaw(":")
		t.appendValue(t.channels[v.channel], &v.state)
	}
	t.appendRaw("}")
	t.endLine()
}

func (t *jsonPrinter) printRPC(about protocol.ID, rpc *rpcFrame) {
	l := lineStart{Event: "rpc", Entity: about}
	printer := t.rpcs[rpc.method]
	switch rpc.kind {
	case message.Reply:
		l.Event = "reply"
		printer = t.replies[rpc.method]
	case message.LogEvent:
		l.Event = "log"
	case message.LogBase:
		l.Event = "log base"
		printer = t.rpcs[rpc.baseMethod]
	}

	t.beginLine(l)
	t.appendRaw(`,"name":`)
	t.appendQuoted(t.header.RPCs[rpc.method].Name)
	switch {
	case len(rpc.payload) == 0:
	case rpc.kind == message.LogBase && rpc.baseMethod == 0:
		// The client did not know the type of this log's base, so the raw payload is printed instead of a value.
		t.appendRaw(`,"payload":`)
		t.appendQuoted(base64.StdEncoding.EncodeToString(rpc.payload))
	default:
		shape := printer.Shape()
		state := shape.NewState()
		zero := t.reader.events.zeros.of(shape)
		var values message.ValueCoder
		payload := wire.ReaderOn(rpc.payload)
		t.fail(values.ReadPayload(&payload, shape, &state, &zero, wire.Whole))
		t.appendRaw(`,"value":`)
		t.appendValue(printer, &state)
	}
	t.endLine()
}
