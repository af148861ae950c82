package command

import (
	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Buttons lists the lanes of a command type that can stand for a button: those of its bools, enums and integers.
//
// When commands are late or lost, most of them can be skipped, because the newest command has replaced them. A command
// cannot be skipped if it is a turning point: a button takes a value in it, and later leaves that value. Skipping such
// a command would hide a press or a release from the game.
type Buttons []button

type button struct {
	lane int
	// isInteger says that the field is an integer, which may be a bit mask, but may also be an axis or a counter.
	isInteger bool
}

// ButtonsOf returns the buttons of a generated command.
func ButtonsOf(shape *wire.Shape) (buttons Buttons) {
	for _, section := range layout.NewPlan(layout.Generated(shape.Fields)).Sections {
		buttons = buttons.appendBody(&section.Body, 0)
	}
	return buttons
}

// appendBody adds the buttons of a struct, or of an element of a long array, whose lanes begin at firstLane.
func (b Buttons) appendBody(body *layout.Body, firstLane int) Buttons {
	for _, leaf := range body.Leaves {
		switch leaf.Kind {
		case layout.Array:
			for i := range leaf.Len {
				b = b.appendBody(leaf.Element, firstLane+leaf.Word+i*leaf.ElementWords)
			}
		case layout.Bool, layout.Enum, layout.Int:
			for i := range leaf.LaneWords() {
				b = append(b, button{lane: firstLane + leaf.Word + i, isInteger: leaf.Kind == layout.Int})
			}
		}
	}
	return b
}

// in returns the button's value in a command, whose lanes may be nil.
func (b button) in(lanes []uint32) uint32 {
	if lanes == nil {
		return 0
	}
	return lanes[b.lane]
}

// differ reports whether any button differs between two commands.
func (b Buttons) differ(one, other []uint32) bool {
	for _, button := range b {
		if button.in(one) != button.in(other) {
			return true
		}
	}
	return false
}

// turn reports whether the middle one of three commands is a turning point.
func (b Buttons) turn(before, middle, after []uint32) bool {
	for _, button := range b {
		value := button.in(middle)
		if value != button.in(before) && value != button.in(after) {
			return true
		}
	}
	return false
}
