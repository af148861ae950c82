//go:build linux

package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"golang.org/x/sys/unix"
)

// cpuTime returns the user and system time that all the threads of this process have used.
func cpuTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used) // Every Linux that Go supports has this clock.
	return time.Duration(used.Nano())
}

// coresUsedFor sleeps for a time, and returns how many cores this process used meanwhile.
func coresUsedFor(d time.Duration) float64 {
	began, before := time.Now(), cpuTime()
	time.Sleep(d)
	return (cpuTime() - before).Seconds() / time.Since(began).Seconds()
}

// residentBytes returns the size of this process's pages that are in memory.
func residentBytes() (float64, error) {
	text, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0, err
	}
	var total, resident int
	_, err = fmt.Sscan(string(text), &total, &resident)
	return float64(resident * os.Getpagesize()), err
}

// footprint is the memory of this process without its garbage, in bytes.
type footprint struct {
	// live is the heap's objects and the goroutines' stacks.
	live     float64
	resident float64
}

func measureFootprint() (footprint, error) {
	runtime.GC() // A sync.Pool keeps its contents through one collection, and FreeOSMemory runs the second.
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	resident, err := residentBytes()
	return footprint{live: float64(stats.HeapAlloc + stats.StackInuse), resident: resident}, err
}

// allocatedBytes returns the size of all that this process has ever allocated.
func allocatedBytes() float64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.TotalAlloc)
}
