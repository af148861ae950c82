//go:build !race && linux

package lean

const raceDetector = false
