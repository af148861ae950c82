//go:build unix

package main

import (
	"regexp"
	"strings"
	"testing"
)

// tutorialStep matches a fenced block, giving its language and its text, or else a command in a sentence.
var tutorialStep = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```|`((?:go|netgen) [^`]+)`")

// tutorialReader follows the tutorial as a person would.
type tutorialReader struct {
	shell
	// hostAddress is the join address that the latest host showed.
	hostAddress string
	// guest is the terminal of the player who joined a host.
	guest *terminal
}

// TestTheTutorialWorksAsWritten makes each of the tutorial's edits and runs each of its commands, in order.
// TestMain has put netgen on the path.
func TestTheTutorialWorksAsWritten(t *testing.T) {
	t.Parallel()
	r := &tutorialReader{shell: shell{t: t, dir: t.TempDir()}}
	for _, step := range tutorialStep.FindAllStringSubmatch(checkout(t).read("docs/tutorial.md"), -1) {
		language, block, inlineCommand := step[1], step[2], step[3]
		switch language {
		case "go":
			r.followGo(block)
		case "diff":
			r.applyDiff(block)
		case "sh":
			for line := range strings.Lines(block) {
				command, _, _ := strings.Cut(line, " #")
				r.enter(strings.TrimSpace(command))
			}
		case "":
			r.enter(inlineCommand)
		}
	}
	if r.guest == nil || !strings.Contains(r.read("internal/game/net_lock.go"), "struct Wardrobe") {
		t.Fatal("the tutorial did not join a game, or did not lock the shop")
	}

	// The guest has not moved, so the shop's key must bring a refusal from the host to the guest's screen.
	r.guest.press("h")
	r.guest.await(`a hat costs three flags`)
}

// followGo handles a block of Go. A block that starts with "// NAME" is a whole file to write.
// A block that starts with "// From NAME" quotes that file, and a line of "// ..." marks a cut in the quotation.
func (r *tutorialReader) followGo(block string) {
	r.t.Helper()
	heading, code, _ := strings.Cut(strings.TrimPrefix(block, "// "), "\n")
	name, isExcerpt := strings.CutPrefix(heading, "From ")
	if !strings.HasSuffix(name, ".go") {
		r.t.Fatalf("this block names no file:\n%s", block)
	}
	if !isExcerpt {
		r.write(name, code)
		return
	}
	for piece := range strings.SplitSeq(code, "// ...\n") {
		if !strings.Contains(collapseSpace(r.read(name)), collapseSpace(piece)) {
			r.t.Errorf("%s does not have this code:\n%s", name, piece)
		}
	}
}

func collapseSpace(code string) string { return strings.Join(strings.Fields(code), " ") }

// applyDiff makes one change to the file that the block's first line names, as "--- NAME".
func (r *tutorialReader) applyDiff(block string) {
	r.t.Helper()
	name, change, _ := strings.Cut(strings.TrimPrefix(block, "--- "), "\n")
	var before, after strings.Builder
	for line := range strings.Lines(change) {
		if line[0] != '+' {
			before.WriteString(line[1:])
		}
		if line[0] != '-' {
			after.WriteString(line[1:])
		}
	}
	r.replace(name, before.String(), after.String())
}

// enter runs a command. A command that starts the game gets a terminal of its own.
func (r *tutorialReader) enter(command string) {
	r.t.Helper()
	switch {
	case strings.Contains(command, " --host"):
		// The default port may be in use on this machine.
		r.hostAddress = r.openTerminal(command + " --port 0").await(joinAddress)[1]
	case strings.Contains(command, " --connect"):
		r.guest = r.openTerminal(strings.ReplaceAll(command, "ADDRESS", r.hostAddress))
		r.guest.await(playerOnField)
	case strings.HasPrefix(command, "go run"):
		term := r.openTerminal(command + " && echo finished")
		term.await(playerOnField)
		term.press("q")
		term.await(`finished`)
	default:
		// The command may change folder, and the next command must start there.
		output := r.run("sh", "-c", command+" && pwd")
		r.dir = output[strings.LastIndex(output, "\n")+1:]
	}
}
