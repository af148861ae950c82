package launch

import (
	"errors"
	"flag"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/server"
)

func start(args ...string) (*Session, error) {
	var flags Flags
	set := flag.NewFlagSet("game", flag.ContinueOnError)
	flags.Register(set)
	if err := set.Parse(args); err != nil {
		return nil, err
	}
	return flags.Start(Game{Protocol: game.Protocol, Server: server.Config{OnJoin: game.Join, Step: game.Step}})
}

func TestEachRoleHasItsPlayers(t *testing.T) {
	for role, want := range map[string]int{"--host": 2, "--server": 1} {
		host, err := start(role, "--port", "0")
		if err != nil || !strings.HasPrefix(host.JoinAddress, "127.0.0.1:") {
			t.Fatalf("%+v, %v", host, err)
		}
		guest, err := start("--connect", host.JoinAddress, "--lag", "20ms", "--loss", "5")
		if err != nil {
			t.Fatal(err)
		}
		for frames := time.Tick(time.Millisecond); err == nil && len(slices.Collect(guest.World().Peers())) == 0; {
			now := <-frames
			err = errors.Join(host.Update(now), guest.Update(now))
		}
		if got := len(slices.Collect(guest.World().Peers())); errors.Join(err, guest.Close(), host.Close()) != nil || got != want {
			t.Errorf("%s: %d players, %v", role, got, err)
		}
	}
}

func TestSinglePlayerListensNowhereAndReportsOnceASecond(t *testing.T) {
	solo, err := start("--netstats")
	if err != nil || solo.JoinAddress != "" || solo.World().Local() == 0 {
		t.Fatalf("%+v, %v", solo, err)
	}
	var log strings.Builder
	solo.stats.Logger = slog.New(slog.NewTextHandler(&log, nil))
	for tenth := range int64(35) {
		_ = solo.Update(time.UnixMilli(1 + 100*tenth))
	}
	if strings.Count(log.String(), "netstats") != 3 {
		t.Errorf("logged:\n%s", &log)
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	for args, want := range map[string]string{"--host --connect=x:1": "choose one", "--port=70000": "--port is", "--loss=101": "--loss is", "--lag=-1s": "negative"} {
		if _, err := start(strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", args, err)
		}
	}
}
