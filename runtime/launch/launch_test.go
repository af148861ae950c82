package launch

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/inspect/recording"
	"github.com/netgen-go/netgen/runtime/server"
)

// start runs the hello game with the given command-line arguments.
func start(args ...string) (*Session, error) {
	return startWith(server.Config{OnJoin: game.Join, Step: game.Step}, args...)
}

func startWith(config server.Config, args ...string) (*Session, error) {
	var flags Flags
	set := flag.NewFlagSet("game", flag.ContinueOnError)
	flags.Register(set)
	if err := set.Parse(args); err != nil {
		return nil, err
	}
	return flags.Start(Game{Protocol: game.Protocol, Server: config})
}

func TestEachRoleHasItsPlayers(t *testing.T) {
	for role, want := range map[string]int{"--host": 2, "--server": 1} {
		host, err := start(role, "--port", "0")
		if err != nil || !strings.HasPrefix(host.JoinAddress, "127.0.0.1:") {
			t.Fatalf("%+v, %v", host, err)
		}
		file := filepath.Join(t.TempDir(), "match.rec")
		guest, err := start("--connect", host.JoinAddress, "--lag", "20ms", "--loss", "5", "--record", file)
		if err != nil {
			t.Fatal(err)
		}
		frames := time.Tick(time.Millisecond)
		for err == nil && len(slices.Collect(guest.World().Peers())) == 0 {
			now := <-frames
			err = errors.Join(host.Update(now), guest.Update(now))
		}
		got := len(slices.Collect(guest.World().Peers()))
		err = errors.Join(err, guest.Close(), host.Close())
		if err != nil || got != want {
			t.Errorf("%s: %d players, %v", role, got, err)
		}
		_, again := start("--connect", host.JoinAddress, "--record", file)
		data, _ := os.ReadFile(file)
		recorded, err := recording.Open(bytes.NewReader(data), int64(len(data)))
		if err != nil || !recorded.Complete() || !errors.Is(again, fs.ErrExist) {
			t.Errorf("the recording: %v; recording over it: %v", err, again)
		}
	}
}

func TestSinglePlayerListensNowhereAndReportsOnceASecond(t *testing.T) {
	solo, err := start("--netstats")
	if err != nil || solo.JoinAddress != "" || solo.World().Local() == 0 {
		t.Fatalf("%+v, %v", solo, err)
	}
	var log strings.Builder
	solo.stats.logger = slog.New(slog.NewTextHandler(&log, nil))
	for tenth := range int64(35) {
		_ = solo.Update(time.UnixMilli(1 + 100*tenth))
	}
	// Run for one more second, after the clock has been set back by an hour.
	for tenth := range int64(11) {
		_ = solo.Update(time.UnixMilli(100*tenth - 3_600_000))
	}
	if strings.Count(log.String(), "netstats") != 4 || strings.Contains(log.String(), "wire") {
		t.Errorf("logged:\n%s", &log)
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"--host --connect=x:1": "choose one",
		"--port=70000":         "--port is",
		"--loss=101":           "--loss is",
		"--lag=-1s":            "negative",
		"--record=x":           "needs --connect",
	} {
		if _, err := start(strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", args, err)
		}
	}
}

func TestTheInspectorIsOffUnlessAskedForAndOnLoopbackWhateverTheBind(t *testing.T) {
	plain, err := start()
	if err != nil || plain.InspectorURL != "" {
		t.Fatalf("%+v, %v", plain, err)
	}
	s, err := start("--inspect", "--bind", "0.0.0.0")
	if err != nil || !strings.HasPrefix(s.InspectorURL, "http://127.0.0.1:") {
		t.Fatalf("%+v, %v", s, err)
	}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- s.Run(ctx) }()
	response, err := http.Get(s.InspectorURL + "state.json")
	if err != nil {
		t.Fatal(err)
	}
	body, err := io.ReadAll(response.Body)
	stop()
	err = errors.Join(err, response.Body.Close(), <-ended)
	if err != nil || !strings.Contains(string(body), `"role":"single player"`) {
		t.Errorf("%s, %v", body, err)
	}
}
