package rig

import (
	"bufio"
	"encoding/json"
	"os"
)

// Requests is for a child process. The channel delivers a value each time that the parent calls [Ask], and is closed
// when the parent has gone.
func Requests() <-chan struct{} {
	requests := make(chan struct{})
	go func() {
		defer close(requests)
		lines := bufio.NewScanner(os.Stdin)
		for lines.Scan() {
			requests <- struct{}{}
		}
	}()
	return requests
}

// Report is for a child process. It sends one report to the parent.
func Report[T any](report T) error { return json.NewEncoder(os.Stdout).Encode(report) }
