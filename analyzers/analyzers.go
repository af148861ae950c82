// Package analyzers lists netgen's vet checks, for golangci-lint plugins and multichecker programs.
package analyzers

import (
	"golang.org/x/tools/go/analysis"

	"github.com/netgen-go/netgen/analyzers/directive"
	"github.com/netgen-go/netgen/analyzers/layering"
	"github.com/netgen-go/netgen/analyzers/order"
	"github.com/netgen-go/netgen/analyzers/predicted"
	"github.com/netgen-go/netgen/analyzers/stale"
)

// All returns every analyzer.
func All() []*analysis.Analyzer {
	return []*analysis.Analyzer{
		directive.Analyzer,
		order.Analyzer,
		stale.Analyzer,
		layering.Analyzer,
		predicted.Analyzer,
	}
}
