package hooks

import "github.com/netgen-go/netgen/runtime/internal/steprecord"

// RecordSteps starts to record a client's Step. The finish function stops that, and returns the recording.
func (w World) RecordSteps() (finish func() ([]byte, error)) { return steprecord.Start(w.core).Finish }
