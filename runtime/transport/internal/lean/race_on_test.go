//go:build race && linux

package lean

const raceDetector = true
