// Package stale defines an analyzer that reports a net_gen.go that is missing, is
// behind its declarations, or is no longer needed.
package stale
