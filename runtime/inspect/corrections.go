package inspect

import (
	"cmp"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// fieldCorrections is one row of a client's table of why it rolls back. It sums up the corrections that one field has
// caused.
type fieldCorrections struct {
	// Field is a path such as "Body.Pos.X", or one of the other causes that world.Correction lists.
	Field string `json:"field"`
	Count uint64 `json:"count"`
	// Mean is the mean size of the corrections.
	Mean float64 `json:"mean"`
	// Largest is the size of the largest correction.
	Largest float64 `json:"largest"`
	// Last is the size of the latest correction.
	Last float64 `json:"last"`
}

// rankCorrections returns a row for each field, with the field that has caused the most corrections first. Sizes only
// break ties, because each channel measures them in its own units, and a wrong integer can have a size of zero.
func rankCorrections(byField map[string]protocol.Corrections) []fieldCorrections {
	var rows []fieldCorrections
	for field, sum := range byField {
		rows = append(rows, fieldCorrections{
			Field:   field,
			Count:   sum.Count,
			Mean:    sum.Total / float64(sum.Count),
			Largest: sum.Largest,
			Last:    sum.Last,
		})
	}
	slices.SortFunc(rows, func(a, b fieldCorrections) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(b.Mean, a.Mean), cmp.Compare(a.Field, b.Field))
	})
	return rows
}

// reportedCorrection is the correction that a client last reported to the server.
type reportedCorrection struct {
	// Field is text that the client chose, so the page must never treat it as markup.
	Field string  `json:"field"`
	Size  float64 `json:"size"`
}

// correctionReportedBy returns the correction that a client last reported, or nil if the client has reported none.
func correctionReportedBy(p status.PeerStats) *reportedCorrection {
	if p.CorrectionField == "" {
		return nil
	}
	return &reportedCorrection{Field: p.CorrectionField, Size: p.CorrectionSize}
}
