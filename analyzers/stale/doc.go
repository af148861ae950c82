// Package stale defines an analyzer that reports a net_gen.go that is missing, no longer matches the structs
// that it was generated from, or is no longer needed.
package stale
