package inspect

import (
	"log/slog"
	"net"
	"net/url"
	"strconv"
	"strings"
	"testing"
)

func portOf(socket net.Listener) int { return socket.Addr().(*net.TCPAddr).Port }

func TestServeStaysNearTheUsualPort(t *testing.T) {
	address, err := new(Inspector).Serve(t.Context(), 0)
	must(t, err)
	parsed, err := url.Parse(address)
	must(t, err)
	port, err := strconv.Atoi(parsed.Port())
	must(t, err)
	// An inspector in another test may be using the default port, so any spare port is accepted too.
	if port < defaultPort || port > defaultPort+sparePorts {
		t.Errorf("it is at %s", address)
	}
}

func TestATakenPortIsLoggedAndAFreeOneIsUsedAgain(t *testing.T) {
	var logged strings.Builder
	log := slog.New(slog.NewTextHandler(&logged, nil))
	taken, err := listen(t.Context(), 0)
	must(t, err)
	wanted := portOf(taken)

	other, err := listenNear(t.Context(), wanted, log)
	must(t, err)
	must(t, other.Close())
	if text := logged.String(); !strings.Contains(text, "is taken") || !strings.Contains(text, other.Addr().String()) {
		t.Errorf("it moved to %v, and logged %q", other.Addr(), text)
	}
	if _, err := new(Inspector).Serve(t.Context(), wanted); err == nil {
		t.Error("a port that was asked for by number was exchanged for another")
	}

	must(t, taken.Close())
	logged.Reset()
	again, err := listenNear(t.Context(), wanted, log)
	must(t, err)
	must(t, again.Close())
	same(t, "the port once it is free", portOf(again), wanted)
	same(t, "the log", logged.String(), "")
}
