//go:build unix

package main

import (
	"bufio"
	"context"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// These are the bytes that an xterm sends for some keys.
const (
	keyUp    = "\x1b[A"
	keyLeft  = "\x1b[D"
	keyCtrlC = "\x03"
)

// These patterns match parts of the screen of the game that netgen init writes.
const (
	playerOnField = `^\|.*@.*\|$`
	joinAddress   = `and this address: *\n(\S+#[0-9a-f]{64})`
)

// TestANewGameCanBePlayed runs real processes on loopback. TestMain has put netgen on the path.
func TestANewGameCanBePlayed(t *testing.T) {
	t.Parallel()
	home := shell{t: t, dir: t.TempDir()}
	home.run("netgen", "init", "game")
	built := home.in("game")
	built.env = []string{"CGO_ENABLED=0"}
	built.run("go", "build")

	for name, test := range map[string]func(shell){
		"alone":                    playAlone,
		"as a host and its client": playTogether,
		"with no terminal":         playWithNoTerminal,
		"with no screen":           playWithNoScreen,
		"until it is stopped":      stopInEachWay,
	} {
		t.Run(name, func(t *testing.T) { test(shell{t: t, dir: built.dir}) })
	}

	t.Run("until it panics", func(t *testing.T) {
		game := shell{t: t, dir: built.dir, env: built.env}
		game.replace("keyboard.go", "k.heading = game.Vec{}", `panic("a bug")`)
		game.run("go", "build")
		term := game.openTerminal(checkingRestore("./game"))
		term.await(playerOnField)
		term.press(" ")
		term.await(`restored after status 2`) // Go exits with status 2 after a panic.
	})
}

func playAlone(game shell) {
	term := game.openTerminal("./game")
	term.await(playerOnField)
	term.press(keyLeft)
	term.await(`^\|@`)
	term.press(keyUp)
	term.await(`-\n\|@`)
	term.press("d")
	term.await(`-\n\|.*@\|`)
	term.await(`bot: [1-9]`)
}

func playTogether(game shell) {
	host := game.openTerminal("./game --host --port 0 --netstats")
	address := host.await(joinAddress)[1]
	guest := game.openTerminal(checkingRestore("./game --lag 150ms --loss 5 --connect '" + address + "'"))
	guest.await(playerOnField)

	guest.press("a")
	host.press("d")
	guest.await(`^\|@.*1\|$`)
	host.await(`^\|2.*@\|$`)

	// Log lines take the last row in turn, and do not scroll the scores off the first row.
	host.await(`\Ayou: [\s\S]*netstats clients=1.*\z`)

	host.press("q")
	guest.await(`restored after status 1`)
}

func playWithNoTerminal(game shell) {
	address := game.startUntil("./game --host --port 0", `join=(\S+)`)[1]
	game.startUntil("./game --connect '"+address+"'", `^player 2 has \d+ flags$`)
	game.startUntil("./game", `^player 1 has 0 flags$`)
}

// playWithNoScreen runs the game in a terminal, in each of the ways that must print and not draw.
func playWithNoScreen(game shell) {
	game.openTerminal("./game --server --port 0").await(`^\S+ \S+ INFO .*join=`)
	for _, line := range []string{"./game --headless", "./game </dev/null", "./game | cat"} {
		game.openTerminal(line).await(`^player 1 has 1 flags`)
	}
}

func stopInEachWay(game shell) {
	for _, key := range []string{"q", keyCtrlC} {
		term := game.openTerminal(checkingRestore("./game"))
		term.await(playerOnField)
		term.press(key)
		term.await(`restored after status 0`)
	}

	term := game.openTerminal(checkingRestore(`sh -c 'echo $$ >pid; exec ./game'`))
	term.await(playerOnField)
	game.run("sh", "-c", "kill -TERM "+game.read("pid"))
	term.await(`restored after status 0`)
}

// checkingRestore returns a shell script that runs a command, and then prints "restored after status N"
// if the terminal's modes are the same as they were before.
func checkingRestore(command string) string {
	return `modes=$(stty -g); ` + command + `; status=$?; ` +
		`[ "$(stty -g)" = "$modes" ] && echo "restored after status $status"`
}

// replace changes the one place in a file that has the text old.
func (s shell) replace(name, old, replacement string) {
	s.t.Helper()
	text := s.read(name)
	if count := strings.Count(text, old); count != 1 {
		s.t.Fatalf("%s has this text %d times:\n%s", name, count, old)
	}
	s.write(name, strings.Replace(text, old, replacement, 1))
}

// startUntil runs a shell command with no terminal until the test ends.
// It returns the submatches of the first line of output that matches the pattern.
func (s shell) startUntil(line, pattern string) []string {
	s.t.Helper()
	ctx, stop := context.WithTimeout(s.t.Context(), programPatience)
	s.t.Cleanup(stop)
	command := exec.CommandContext(ctx, "sh", "-c", line)
	command.Dir = s.dir
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return killGroup(command) }
	output, err := command.StdoutPipe()
	if err != nil {
		s.t.Fatal(err)
	}
	command.Stderr = command.Stdout
	if err := command.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = command.Wait() }) // The end of the test kills the command.

	var printed []string
	wanted := regexp.MustCompile(pattern)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		printed = append(printed, lines.Text())
		if match := wanted.FindStringSubmatch(lines.Text()); match != nil {
			return match
		}
	}
	s.t.Fatalf("%s never printed %s:\n%s", line, pattern, strings.Join(printed, "\n"))
	return nil
}
