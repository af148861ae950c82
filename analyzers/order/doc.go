// Package order defines an analyzer that compares a package with its net_lock.go, and reports changes that would
// make the package incompatible with released builds, such as a field that is moved, inserted, removed or
// retyped.
package order
