package world

import (
	"iter"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Command gives access to one //net:rpc command struct: the input that drives an entity, once in each tick.
// A player's machine sets the command of the entities that the player owns.
// The server sets the command of its own entities, such as bots.
type Command[T any] struct {
	untyped untypedCommand
	text    wire.TextForm[T]
}

// NewCommand is for generated code.
func NewCommand[T any](policy protocol.RPC, layout *wire.Layout[T], text wire.TextForm[T]) *Command[T] {
	c := &Command[T]{text: text}
	c.untyped.init(policy, erased.TypeOf(layout))
	return c
}

func (c *Command[T]) join(pkg *core.Package) { c.untyped.join(pkg) }

// Attach returns the part that makes a new entity take the command, for [World.Spawn].
func (c *Command[T]) Attach() Part { return &c.untyped.attachment }

// AttachTo makes a living entity take the command. Only the server may call it.
func (c *Command[T]) AttachTo(e Entity) error { return c.untyped.attachTo(e) }

// Detach makes an entity stop taking the command. Only the server may call it.
func (c *Command[T]) Detach(e Entity) error { return c.untyped.marker.remove(e) }

// Set sets an entity's command, quantised, for each tick until it is set again.
// Call it from the Input callback, which runs once in each tick, or on the server from Step.
func (c *Command[T]) Set(e Entity, v T) error {
	coder, err := c.untyped.beginSet(e)
	if err != nil {
		return err
	}
	*coder.Staged.(*T) = v
	return c.untyped.finishSet(e, coder)
}

// Each visits the entities whose command this machine has, in order of ID, each with its command for this tick.
// On the server that is every entity that takes the command. On a client, and in any Input callback,
// it is only the local player's entities.
//
// If the command is declared with relay, a client's Step also visits the other entities that the client predicts. Each
// has the newest command that the server has run for it. That command is a repeat, and so never presses anything.
//
// If a player's command is missing, the last command is repeated for a quarter of a second. After that the zero value
// is used.
func (c *Command[T]) Each(w *World) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		c.untyped.each(w, func(e Entity, v erased.Value) bool { return yield(e, v.(*T)) })
	}
}

// Previous returns the command before an entity's current one, or nil if the entity does not take this command.
func (c *Command[T]) Previous(e Entity) *T {
	v, _ := c.untyped.previous(e).(*T)
	return v
}

// Pressed reports whether a button is down in this tick's command, and was up in the command before. A command that is
// repeated in place of a missing command never presses anything.
func (c *Command[T]) Pressed(e Entity, down func(*T) bool) bool {
	current, ok := c.untyped.current(e).(*T)
	return ok && down(current) && !down(c.Previous(e))
}

// Released reports whether a button is up in this tick's command, and was down in the command before.
func (c *Command[T]) Released(e Entity, down func(*T) bool) bool {
	current, ok := c.untyped.current(e).(*T)
	return ok && !down(current) && down(c.Previous(e))
}

// AppendText appends v as one line of fields between pipes, with numbers and booleans as .NET writes them.
func (c *Command[T]) AppendText(line []byte, v *T) []byte { return c.text.AppendText(line, v) }

// ParseText reads a line into v. After an error v is unchanged. It refuses a line with the wrong number of fields,
// a malformed number or an undefined enum. It does not check ranges: [Command.Validate] does that.
func (c *Command[T]) ParseText(v *T, line []byte) error { return c.text.ParseText(v, line) }

// Validate checks v against its tags, checks that its floats are finite, and then calls its own Validate method if it
// has one. The server does the same to every command.
func (c *Command[T]) Validate(v *T) error { return validate(c.untyped.marker.desc.Command, v) }
