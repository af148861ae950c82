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
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/netgen-go/netgen/runtime/session/dedicated"
)

const (
	bundleFormat = 1
	bundleEntry  = "bundle.json"
	// A bundle has the end of each log.
	maxLogBytes    = 1 << 20
	maxLogs        = 16
	maxBundleBytes = 8 * maxLogs * maxLogBytes
)

// settings is a config as it may be shown.
type settings struct {
	dedicated.Config
	HasPassword bool `json:"has_password"`
}

type configCommand struct {
	File string `arg:"" help:"The server's TOML file."`
}

func (c configCommand) Run(env environment) error {
	config, err := dedicated.Config{File: c.File}.Load()
	if err != nil {
		return err
	}
	return env.print(settings{config, config.Password != ""})
}

type bundle struct {
	Format   int             `json:"format"`
	Made     time.Time       `json:"made"`
	System   string          `json:"system"`
	Settings json.RawMessage `json:"settings"`
	// Problem is what is wrong with the settings, which may be why there is a bundle.
	Problem string    `json:"problem,omitzero"`
	Logs    []logTail `json:"logs"`
}

type logTail struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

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
	if config.Port == nil {
		return fmt.Errorf("the password cannot be kept out of a bundle until its file can be read: %w", problem)
	}
	redact := redactor(config.Password)
	b := bundle{Format: bundleFormat, Made: env.now.UTC(), System: runtime.GOOS + "/" + runtime.GOARCH}
	if problem != nil {
		b.Problem = redact(problem.Error())
	}
	config.Name, config.MOTD = redact(config.Name), redact(config.MOTD)
	var err error
	b.Settings, err = json.Marshal(settings{config, config.Password != ""})
	for _, path := range c.Logs {
		text, failure := tail(path)
		b.Logs, err = append(b.Logs, logTail{filepath.Base(path), redact(text)}), errors.Join(err, failure)
	}
	if err != nil {
		return err
	}
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	entry, err := archive.Create(bundleEntry)
	if err == nil {
		err = errors.Join(json.NewEncoder(entry).Encode(b), archive.Close())
	}
	if err != nil {
		return err
	}
	return create(c.Out, zipped.Bytes(), 0o600)
}

// tail returns the whole lines in the end of a file.
func tail(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd) // a pipe is read from its start
	if _, err := file.Seek(max(size-maxLogBytes, 0), io.SeekStart); err != nil && size > 0 {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxLogBytes))
	if size > maxLogBytes {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	// Without its zero bytes, UTF-16 is near enough to text for its secrets to be found.
	return strings.ToValidUTF8(strings.ReplaceAll(string(text), "\x00", ""), "\ufffd"), err
}

// redactor returns what removes the password, private keys, signed documents, and any value that is named as a secret.
func redactor(password string) func(string) string {
	// The last alternative is a line of a key whose start has been cut off.
	whole := regexp.MustCompile(`(?s:-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*-----|$))|eyJ[\w-]+\.[\w-]+\.[\w-]*|MC4CAQAwBQYDK2Vw\S*`)
	named := regexp.MustCompile(`(?i)(--(?:password|secret|credential) +|(?:password|secret|credential|ticket)\\?"?\s*[=:]\s*)("(?:[^"\\\n]|\\.)*"|\S+)`)
	return func(text string) string {
		if quoted := strconv.Quote(password); password != "" {
			text = strings.NewReplacer(password, "[removed]", quoted[1:len(quoted)-1], "[removed]").Replace(text)
		}
		return named.ReplaceAllString(whole.ReplaceAllString(text, "[removed]"), "$1[removed]")
	}
}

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
	_, err = io.WriteString(env.out, b.report())
	return err
}

func readBundle(file io.ReaderAt, size int64) (b bundle, err error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return b, fmt.Errorf("it is not a support bundle: %w", err)
	}
	entry, err := archive.Open(bundleEntry)
	if err != nil {
		return b, fmt.Errorf("it is not a support bundle: %w", err)
	}
	if err := json.NewDecoder(io.LimitReader(entry, maxBundleBytes)).Decode(&b); err != nil {
		return b, fmt.Errorf("it is damaged: %w", err)
	}
	if b.Format != bundleFormat {
		return b, fmt.Errorf("it has format %d, and this build reads %d", b.Format, bundleFormat)
	}
	return b, nil
}

func (b bundle) report() string {
	var text bytes.Buffer
	fmt.Fprintf(&text, "Made at %s on %s\n\nSettings\n", b.Made.Format(time.RFC3339), b.System)
	_ = json.Indent(&text, b.Settings, "", "  ") // there are none if it fails
	if b.Problem != "" {
		fmt.Fprintf(&text, "\n\nWrong with them\n%s", b.Problem)
	}
	for _, log := range b.Logs {
		fmt.Fprintf(&text, "\n\nLog %q\n%s", log.Name, log.Text)
	}
	// A bundle comes from a stranger, and must not drive the terminal.
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text.String()) + "\n"
}
