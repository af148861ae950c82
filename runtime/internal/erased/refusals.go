package erased

import (
	"errors"

	"github.com/netgen-go/netgen/runtime/wire"
)

// One of the game's conversions can turn a value into something that its inverse refuses. A sender must find that out
// itself. A receiver would take the value for a malformed message, and a saved world that held it could not be opened.

// CheckPacked returns the error that a receiver would get from a state that has just been packed.
func (t *Type) CheckPacked(s *wire.State) error {
	if !t.Shape.Refuses {
		return nil
	}
	return t.Unpack(t.New(), s, wire.Whole)
}

// checkingExact wraps a struct's WriteExact, so that it refuses a value that could not be read back.
func (t *Type) checkingExact(write exactWriter) exactWriter {
	return func(p *wire.Packer, w *wire.Writer, v Value, view wire.View) {
		write(p, w, v, view)
		var trial wire.Writer
		write(&wire.Packer{}, &trial, v, view)
		r := wire.ReaderOn(trial.Bytes())
		t.ReadExact(&r, t.New(), view)
		if refusal, isRefusal := errors.AsType[*wire.FieldError](r.Err()); isRefusal {
			p.Refuse(refusal.Field, refusal.Err)
		}
	}
}

type exactWriter = func(p *wire.Packer, w *wire.Writer, v Value, view wire.View)
