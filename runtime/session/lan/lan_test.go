//go:build linux

package lan_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/direct"
	"github.com/netgen-go/netgen/runtime/session/lan"
)

var _ session.Discovery = lan.Discovery{}

const roleVariable = "LAN_TEST_ROLE"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestAGuestFindsAHostAndJoins runs in two network namespaces that only a cable joins, so nothing reaches a real network.
func TestAGuestFindsAHostAndJoins(t *testing.T) {
	spaces := map[string]string{"host": fmt.Sprint("netgen-host-", os.Getpid()), "guest": fmt.Sprint("netgen-guest-", os.Getpid())}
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
	}
	must(t, ip("link add cable netns %s type veth peer name cable netns %s", spaces["host"], spaces["guest"]))
	for i, role := range []string{"host", "guest"} {
		must(t, ip("-n %s address add 192.0.2.%d/24 dev cable", spaces[role], i+1))
		must(t, ip("-n %s link set cable up", spaces[role]))
		must(t, ip("-n %s route add 224.0.0.0/4 dev cable", spaces[role]))
	}
	as := func(role string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), "ip", "netns", "exec", spaces[role], os.Args[0], "-test.run=^TestRole$", "-test.timeout=1m")
		command.Env = append(os.Environ(), roleVariable+"="+role)
		return command
	}
	host := as("host")
	out, err := host.StdoutPipe()
	must(t, err)
	must(t, host.Start())
	t.Cleanup(func() { _ = host.Wait() }) // the end of the test kills it
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "hosting\n" {
		t.Fatalf("the host said %q", line)
	}
	if said, err := as("guest").CombinedOutput(); err != nil || !strings.Contains(string(said), "joined Friday at 192.0.2.1:") {
		t.Errorf("%v\n%s", err, said)
	}
}

// TestRole is one of those two processes.
func TestRole(t *testing.T) {
	game := session.Game{Protocol: testgame.Protocol, Server: func(*session.Session) server.Config { return server.Config{} }}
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
		s, err := session.Join(game, found[0], session.Options{Network: direct.Network{}})
		must(t, err)
		for frames := time.Tick(5 * time.Millisecond); !s.Playing(); must(t, s.Err()) {
			s.Update(<-frames)
		}
		fmt.Println("joined", s.Roster().Name, "at", found[0].Address)
	default:
		t.Skip("it runs only as a child process")
	}
}
