package fault

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Invalid returns the refusal for a value that failed validation. The limits in a struct's tags are no secret, so the
// sender is told which limit the value broke. The text of the game's own error is sent only if that error is a refusal.
func Invalid(err error) error {
	_, hasCode := errors.AsType[protocol.Code](err)
	if hasCode || errors.Is(err, ErrPanic) {
		return err
	}
	if fieldErr, ok := errors.AsType[*wire.FieldError](err); ok {
		return &protocol.Refusal{Code: protocol.Invalid, Reason: fieldErr.Error()}
	}
	return fmt.Errorf("%w: %w", protocol.Invalid, err)
}
