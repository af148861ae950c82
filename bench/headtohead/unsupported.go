//go:build !linux

package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "headtohead: error: it runs only on Linux, where it can have a network namespace")
	os.Exit(1)
}
