//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"github.com/netgen-go/netgen/internal/chromium"
	"github.com/netgen-go/netgen/internal/nodetest"
)

// viteSettings is the tsconfig.json of Vite's vanilla-ts template, without Vite's own types.
const viteSettings = `{
  "compilerOptions": {
    "target": "es2023", "module": "esnext", "lib": ["ES2023", "DOM"], "types": [], "skipLibCheck": true,
    "moduleResolution": "bundler", "allowImportingTsExtensions": true, "verbatimModuleSyntax": true,
    "moduleDetection": "force", "noEmit": true, "noUnusedLocals": true, "noUnusedParameters": true,
    "erasableSyntaxOnly": true, "noFallthroughCasesInSwitch": true
  },
  "include": ["src"]
}`

// webFileName matches the comment with which a block of TypeScript or HTML names its file.
var webFileName = regexp.MustCompile(`^(?://|<!--) (web/\S+).*\n`)

// webTutorialReader follows the TypeScript tutorial. The test downloads nothing, so esbuild and a file server stand in
// for Vite.
type webTutorialReader struct {
	tutorialReader
	// siteFolder holds the bundled page, which site serves.
	siteFolder string
	site       *httptest.Server
	// serverCommand is the tutorial's command for the server, with other ports.
	serverCommand string
	// shownFailure is the message that the tutorial shows for a port that has drifted.
	shownFailure string
}

func TestTheTypeScriptTutorialWorksAsWritten(t *testing.T) {
	t.Parallel()
	nodetest.RequireTool(t, "esbuild")
	r := &webTutorialReader{siteFolder: t.TempDir()}
	r.shell = shell{t: t, dir: t.TempDir()}
	r.site = httptest.NewServer(http.FileServer(http.Dir(r.siteFolder)))
	t.Cleanup(r.site.Close)
	for _, step := range tutorialStep.FindAllStringSubmatch(checkout(t).read("docs/typescript-tutorial.md"), -1) {
		r.follow(step[1], step[2])
	}

	r.replace("web/src/step.ts", "speed = 10", "speed = 11")
	output, err := r.try("node", "--test", "web/step.test.ts")
	if err == nil || r.shownFailure == "" || !strings.Contains(output, r.shownFailure) {
		t.Errorf("a wrong speed did not fail with %q:\n%s", r.shownFailure, output)
	}

	// Each transport gets a new server, because a flag that has been taken moves on.
	for transport, logged := range map[string]string{"WebSocket": `url=(ws:\S+)`, "WebTransport": `join=(\S+)`} {
		t.Run("the page plays over "+transport, func(t *testing.T) {
			chromium.Require(t)
			address := shell{t: t, dir: r.dir}.startUntil(r.serverCommand, logged)[1]
			takeAFlag(t, r.site.URL+"/#"+address)
		})
	}
}

func (r *webTutorialReader) follow(language, block string) {
	r.t.Helper()
	switch language {
	case "go":
		r.followGo(block)
	case "diff":
		r.applyDiff(block)
	case "ts", "html":
		heading := webFileName.FindStringSubmatch(block)
		if heading == nil {
			r.t.Fatalf("this block names no file:\n%s", block)
		}
		r.write(heading[1], block)
	case "text":
		// The first tick that a client steps is no part of the lesson.
		_, r.shownFailure, _ = strings.Cut(strings.TrimSpace(block), ": ")
	case "sh":
		for line := range strings.Lines(block) {
			r.enterWebCommand(strings.TrimSpace(line))
		}
	}
}

func (r *webTutorialReader) enterWebCommand(command string) {
	r.t.Helper()
	switch {
	case strings.HasPrefix(command, "npm create vite"):
		r.write("web/package.json", `{"type": "module"}`)
		r.write("web/tsconfig.json", viteSettings)
	case command == "npm --prefix web install":
	case command == "npm --prefix web run dev":
		site := shell{t: r.t, dir: r.siteFolder}
		site.write("index.html", strings.Replace(r.read("web/index.html"), "/src/main.ts", "/main.js", 1))
		esbuild := nodetest.RequireTool(r.t, "esbuild")
		r.run(esbuild, "web/src/main.ts", "--bundle", "--format=esm", "--outdir="+r.siteFolder)
	case command == "npm --prefix web run build":
		r.run(nodetest.RequireTool(r.t, "tsc"), "--project", filepath.Join("web", "tsconfig.json"))
	case strings.Contains(command, " --server"):
		// The tutorial's ports may be in use on this machine.
		freePorts := strings.NewReplacer(":8080", ":0", "http://localhost:5173", r.site.URL)
		r.serverCommand = freePorts.Replace(command) + " --port 0"
	default:
		r.enter(command)
	}
}

// takeAFlag steers to the right on the tutorial's page.
func takeAFlag(t *testing.T, url string) {
	const status = "document.querySelector('#status')?.textContent"
	page := chromium.Open(t, url)
	page.Await(status + "?.startsWith('connected')")
	if err := page.Keyboard.Press(input.ArrowRight); err != nil {
		t.Fatal(err)
	}
	page.Await(status + ".includes('flags: 1')")
}
