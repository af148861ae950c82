//go:build !linux

package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "load: error: it runs only on Linux, where it can pin a process to a core")
	os.Exit(1)
}
