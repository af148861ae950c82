//go:build !linux

package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "rooms: error: it runs only on Linux, where it can read its own use of memory")
	os.Exit(1)
}
