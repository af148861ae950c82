package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/netgen-go/netgen/runtime/session/dedicated"
)

// writeBundleCommand implements "netctl bundle write".
type writeBundleCommand struct {
	Out    string   `arg:"" help:"The zip file to make."`
	Config string   `required:"" placeholder:"FILE" help:"The server's TOML file."`
	Logs   []string `name:"log" sep:"none" placeholder:"FILE" help:"A log, of which the last MiB goes in. It may be given several times."`
}

func (c writeBundleCommand) Run(env environment) error {
	if len(c.Logs) > maxLogs {
		return fmt.Errorf("a bundle takes at most %d logs", maxLogs)
	}
	config, problem := dedicated.Config{File: c.Config}.Load()
	// A nil Port means that the file could not be read. Load sets the port whenever it can read the file, even if
	// the settings in the file are invalid.
	if config.Port == nil {
		return fmt.Errorf("the password cannot be kept out of a bundle until its file can be read: %w", problem)
	}
	if problem == nil {
		problem = config.CheckFiles(nil, env.now)
	}

	redact := newRedactor(config.Password)
	b := bundle{Format: bundleFormat, Made: env.now.UTC(), System: runtime.GOOS + "/" + runtime.GOARCH}
	if problem != nil {
		b.Problem = redact(problem.Error())
	}
	config.Name = redact(config.Name)
	config.MOTD = redact(config.MOTD)
	var err error
	b.Settings, err = json.Marshal(newPublicSettings(config))
	for _, path := range c.Logs {
		text, readErr := readLogTail(path)
		err = errors.Join(err, readErr)
		b.Logs = append(b.Logs, logTail{Name: filepath.Base(path), Text: redact(text)})
	}
	if err != nil {
		return err
	}

	zipped, err := b.encode()
	if err != nil {
		return err
	}
	return createFile(c.Out, zipped, 0o600)
}

// encode returns the bundle as a zip archive.
func (b bundle) encode() ([]byte, error) {
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	entry, err := archive.Create(bundleEntry)
	if err != nil {
		return nil, err
	}
	writeErr := json.NewEncoder(entry).Encode(b)
	closeErr := archive.Close()
	return zipped.Bytes(), errors.Join(writeErr, closeErr)
}

// readLogTail returns the last maxLogBytes of a file, without any partial line at the start.
func readLogTail(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()

	// Seeking fails on a pipe. Then size is zero, and the pipe is read from its start.
	size, _ := file.Seek(0, io.SeekEnd)
	if _, err := file.Seek(max(size-maxLogBytes, 0), io.SeekStart); err != nil && size > 0 {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxLogBytes))
	if size > maxLogBytes {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}

	// A log may be in UTF-16. Removing its zero bytes leaves its ASCII readable, so that secrets can still be found.
	return strings.ToValidUTF8(strings.ReplaceAll(string(text), "\x00", ""), "\ufffd"), err
}
