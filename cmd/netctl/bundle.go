package main

import (
	"encoding/json"
	"time"
)

const (
	// bundleFormat is the version of the bundle struct. A bundle with any other version is refused.
	bundleFormat = 1
	// bundleEntry is the name of the only file in a bundle's zip archive.
	bundleEntry = "bundle.json"
	// maxLogBytes is the most bytes of each log that go into a bundle. They are taken from the end of the log.
	maxLogBytes = 1 << 20
	// maxLogs is the most logs in one bundle.
	maxLogs = 16
	// maxBundleBytes limits the uncompressed size of a bundle that is read. It allows for JSON escapes in every log.
	maxBundleBytes = 8 * maxLogs * maxLogBytes
)

// bundle is a support bundle: a server's settings and recent logs with their secrets removed, which an operator sends
// to whoever supports the game. It is stored as JSON inside a zip archive.
type bundle struct {
	// Format is the bundleFormat of the program that wrote the bundle.
	Format int `json:"format"`
	// Made is when the bundle was written.
	Made time.Time `json:"made"`
	// System is the operating system and the architecture of the machine that wrote the bundle.
	System string `json:"system"`
	// Settings is the JSON of a publicSettings.
	Settings json.RawMessage `json:"settings"`
	// Problem describes what is wrong with the settings, if anything is. That may be why the operator made the bundle.
	Problem string    `json:"problem,omitzero"`
	Logs    []logTail `json:"logs"`
}

// logTail is the end of one log file.
type logTail struct {
	// Name is the file's name, without its folder.
	Name string `json:"name"`
	Text string `json:"text"`
}
