package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"
)

// readBundleCommand implements "netctl bundle read".
type readBundleCommand struct {
	File string `arg:"" help:"The zip file."`
}

func (c readBundleCommand) Run(env environment) error {
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	b, err := readBundle(file, size)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	_, err = io.WriteString(env.stdout, b.report())
	return err
}

// readBundle decodes a bundle from its zip archive.
func readBundle(file io.ReaderAt, size int64) (b bundle, err error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return b, fmt.Errorf("it is not a support bundle: %w", err)
	}
	entry, err := archive.Open(bundleEntry)
	if err != nil {
		return b, fmt.Errorf("it is not a support bundle: %w", err)
	}

	// The entry is read to its end before it is decoded, because package zip verifies the checksum only at the end.
	text, err := io.ReadAll(io.LimitReader(entry, maxBundleBytes+1))
	if len(text) > maxBundleBytes {
		return b, fmt.Errorf("it holds over %d bytes", maxBundleBytes)
	}
	if err == nil {
		err = json.Unmarshal(text, &b)
	}
	if err != nil {
		return b, fmt.Errorf("it is damaged: %w", err)
	}
	if b.Format != bundleFormat {
		return b, fmt.Errorf("it has format %d, and this build reads %d", b.Format, bundleFormat)
	}
	return b, nil
}

// report formats the bundle for a person to read.
func (b bundle) report() string {
	var text bytes.Buffer
	fmt.Fprintf(&text, "Made at %s on %s\n\nSettings\n", b.Made.Format(time.RFC3339), b.System)
	_ = json.Indent(&text, b.Settings, "", "  ") // If the settings are not valid JSON, nothing is written.
	if b.Problem != "" {
		fmt.Fprintf(&text, "\n\nWrong with them\n%s", b.Problem)
	}
	for _, log := range b.Logs {
		fmt.Fprintf(&text, "\n\nLog %q\n%s", log.Name, log.Text)
	}

	// Control characters are removed, because a bundle from a stranger could hold terminal escape sequences.
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text.String()) + "\n"
}
