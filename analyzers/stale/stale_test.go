package stale

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/netgen-go/netgen/analyzers/internal/fixture"
)

func TestCases(t *testing.T) { fixture.Run(t, Analyzer) }

func TestFreshOutputIsLeftAlone(t *testing.T) {
	results := analysistest.Run(t, "../..", Analyzer, "./examples/coop/game", "./runtime/internal/testing/evolution/v2")
	if len(results) < 2 {
		t.Errorf("%d packages were analysed", len(results))
	}
}
