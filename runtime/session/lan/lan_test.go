//go:build linux

package lan_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/direct"
	"github.com/netgen-go/netgen/runtime/session/lan"
)

var _ session.Discovery = lan.Discovery{}

// roleVariable is the environment variable that tells TestRole to be the "host" or the "guest".
const roleVariable = "LAN_TEST_ROLE"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestAGuestFindsAHostAndJoins runs in two network namespaces that are connected only to each other, so no packet
// reaches a real network.
func TestAGuestFindsAHostAndJoins(t *testing.T) {
	spaces := map[string]string{
		"host":  fmt.Sprint("netgen-host-", os.Getpid()),
		"guest": fmt.Sprint("netgen-guest-", os.Getpid()),
	}
	ip := func(format string, args ...any) error {
		out, err := exec.Command("ip", strings.Fields(fmt.Sprintf(format, args...))...).CombinedOutput()
		if err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}
	for _, space := range spaces {
		if err := ip("netns add %s", space); err != nil {
			t.Skip("it needs iproute2, and the right to make network namespaces:", err)
		}
		t.Cleanup(func() { must(t, ip("netns delete %s", space)) })
		// The first interface in each namespace leads nowhere, like a container bridge, so discovery must try the other
		// interface too.
		must(t, ip("-n %s link add decoy type veth peer name nowhere", space))
	}
	must(t, ip("link add cable netns %s type veth peer name cable netns %s", spaces["host"], spaces["guest"]))
	for i, role := range []string{"host", "guest"} {
		must(t, ip("-n %s address add 10.%d.0.1/24 dev decoy", spaces[role], i))
		must(t, ip("-n %s link set decoy up", spaces[role]))
		must(t, ip("-n %s link set nowhere up", spaces[role]))
		must(t, ip("-n %s address add 192.0.2.%d/24 dev cable", spaces[role], i+1))
		must(t, ip("-n %s link set cable up", spaces[role]))
		must(t, ip("-n %s route add 224.0.0.0/4 dev cable", spaces[role]))
	}
	processFor := func(role string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), "ip", "netns", "exec", spaces[role],
			os.Args[0], "-test.run=^TestRole$", "-test.timeout=1m")
		command.Env = append(os.Environ(), roleVariable+"="+role)
		return command
	}
	host := processFor("host")
	out, err := host.StdoutPipe()
	must(t, err)
	must(t, host.Start())
	t.Cleanup(func() { _ = host.Wait() }) // The test's context kills the process before the cleanup runs.
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "hosting\n" {
		t.Fatalf("the host said %q", line)
	}
	said, err := processFor("guest").CombinedOutput()
	if err != nil || !strings.Contains(string(said), "joined Friday at 192.0.2.1:") {
		t.Errorf("%v\n%s", err, said)
	}
}

// TestRole is the host process or the guest process of TestAGuestFindsAHostAndJoins.
func TestRole(t *testing.T) {
	game := session.Game{
		Protocol: testgame.Protocol,
		Server:   func(*session.Session) server.Config { return server.Config{} },
	}
	switch os.Getenv(roleVariable) {
	case "host":
		s, err := session.Host(game, session.Options{Name: "Friday", Network: direct.Network{Address: "0.0.0.0:0"}})
		must(t, err)
		if (lan.Discovery{}).Advertise(t.Context(), session.Token{Address: "127.0.0.1:7777"}) == nil {
			t.Fatal("a session on loopback was advertised")
		}
		go func(token session.Token) { t.Error(lan.Discovery{}.Advertise(t.Context(), token)) }(s.Token())
		fmt.Println("hosting")
		for now := range time.Tick(5 * time.Millisecond) {
			s.Update(now)
		}
	case "guest":
		var found []session.Token
		for len(found) == 0 {
			var err error
			found, err = lan.Discovery{Wait: 300 * time.Millisecond}.Browse(t.Context())
			must(t, err)
		}
		if len(found) != 1 {
			t.Fatalf("one session was listed as %v", found)
		}
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(10*time.Millisecond, cancel)
		if _, err := (lan.Discovery{Wait: time.Hour}).Browse(ctx); !errors.Is(err, context.Canceled) {
			t.Fatalf("a cancelled search gave %v", err)
		}
		s, err := session.Join(game, found[0], session.Options{Network: direct.Network{}})
		must(t, err)
		frames := time.Tick(5 * time.Millisecond)
		for !s.Playing() {
			s.Update(<-frames)
			must(t, s.Err())
		}
		fmt.Println("joined", s.Roster().Name, "at", found[0].Address)
	default:
		t.Skip("it runs only as a child process")
	}
}
