package layering

import (
	"testing"

	"github.com/netgen-go/netgen/analyzers/internal/fixture"
)

func TestCases(t *testing.T) { fixture.Run(t, Analyzer) }
