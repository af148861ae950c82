// Package order defines an analyzer that reports changes which released builds
// could not play with: a field that is moved, inserted, removed or retyped, and
// any other major change against net_lock.go.
package order
