// Package examples holds the code that the manual quotes. The declarations are in schema.go and movement.go, and the
// example of each page is in the test file that is named for that page. The folders v1 and v2 hold two releases of one
// game, for the page on evolution.
package examples

//go:generate go tool netgen
