//go:build unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

const (
	screenColumns = 80
	screenRows    = 24

	// programPatience is how long a test waits for a program to print something. The wait may include compiling.
	programPatience = 5 * time.Minute
)

// terminal is a pseudo-terminal with a shell command running in it. It keeps what a person would see on the screen.
type terminal struct {
	t *testing.T
	// device is the test's end of the pseudo-terminal.
	device *os.File
	// changed has a value waiting when the screen has changed. It is closed when the command's output ends.
	changed chan struct{}

	mu     sync.Mutex // guards screen
	screen screen
}

// openTerminal runs a shell command in a new 80 by 24 terminal, until the command exits or the test ends.
func (s shell) openTerminal(line string) *terminal {
	s.t.Helper()
	command := exec.CommandContext(s.t.Context(), "sh", "-c", line)
	command.Dir = s.dir
	command.Env = append(command.Environ(), "TERM=xterm", "LINES=", "COLUMNS=")
	command.Cancel = func() error { return killGroup(command) }
	device, err := pty.StartWithSize(command, &pty.Winsize{Rows: screenRows, Cols: screenColumns})
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() {
		_ = command.Wait() // The end of the test kills the command.
		device.Close()
	})

	term := &terminal{t: s.t, device: device, changed: make(chan struct{}, 1)}
	term.screen.clear()
	go term.readOutput()
	return term
}

// killGroup kills a command's process group, because the game is a child of the shell or of go run.
func killGroup(command *exec.Cmd) error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }

func (term *terminal) readOutput() {
	defer close(term.changed)
	tokens := bufio.NewScanner(term.device)
	tokens.Split(splitTerminalOutput)
	for tokens.Scan() {
		term.mu.Lock()
		term.screen.apply(tokens.Text())
		term.mu.Unlock()
		select {
		case term.changed <- struct{}{}:
		default:
		}
	}
}

func (term *terminal) press(keys string) {
	term.t.Helper()
	if _, err := term.device.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

func (term *terminal) text() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return string(bytes.Join(term.screen.rows[:], []byte("\n")))
}

// await waits until the screen matches a pattern, and returns the submatches.
// In the pattern, ^ and $ match at each row.
func (term *terminal) await(pattern string) []string {
	term.t.Helper()
	wanted := regexp.MustCompile("(?m)" + pattern)
	deadline := time.After(programPatience)
	for running := true; ; {
		if match := wanted.FindStringSubmatch(term.text()); match != nil {
			return match
		}
		if !running {
			term.t.Fatalf("the screen never matched %s:\n%s", pattern, term.text())
		}
		select {
		case _, running = <-term.changed:
		case <-deadline:
			running = false
		}
	}
}

// escapeSequence matches one whole control sequence, operating system command, or short escape sequence.
var escapeSequence = regexp.MustCompile(`^\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\)|[()].|[^\[\]()])`)

// splitTerminalOutput is a [bufio.SplitFunc] that returns one byte or one escape sequence at a time.
func splitTerminalOutput(data []byte, _ bool) (int, []byte, error) {
	if len(data) > 0 && data[0] != '\x1b' {
		return 1, data[:1], nil
	}
	sequence := escapeSequence.Find(data)
	return len(sequence), sequence, nil
}

// screen emulates as much of an xterm as the game uses: ASCII text, cursor addressing and clearing.
type screen struct {
	rows [screenRows][]byte
	// x and y are the cursor's column and row, counted from zero.
	x, y int
}

func (s *screen) clear() {
	for y := range s.rows {
		s.rows[y] = blankRow()
	}
}

func blankRow() []byte { return bytes.Repeat([]byte(" "), screenColumns) }

// apply acts on one byte or one escape sequence.
func (s *screen) apply(token string) {
	isControlSequence := strings.HasPrefix(token, "\x1b[")
	switch {
	case isControlSequence && strings.HasSuffix(token, "H"):
		row, column := 1, 1
		_, _ = fmt.Sscanf(token, "\x1b[%d;%dH", &row, &column) // With no numbers, the cursor goes to the top left.
		s.x = min(column, screenColumns) - 1
		s.y = min(row, screenRows) - 1
	case isControlSequence && strings.HasSuffix(token, "J"):
		s.clear()
	case token == "\r":
		s.x = 0
	case token == "\n":
		s.lineFeed()
	case token[0] >= ' ':
		if s.x == screenColumns {
			s.x = 0
			s.lineFeed()
		}
		s.rows[s.y][s.x] = token[0]
		s.x++
	}
}

func (s *screen) lineFeed() {
	if s.y < screenRows-1 {
		s.y++
		return
	}
	copy(s.rows[:], s.rows[1:])
	s.rows[s.y] = blankRow()
}
