package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
)

// runningServer is an arena that a test has started.
type runningServer struct {
	url          string
	inspectorURL string
	port         int
	// stop closes the server. A test need not call stop, because the end of the test does.
	stop func()
}

// startServer serves the game on loopback, and returns once the server has printed its addresses.
func startServer(t *testing.T, opts options) runningServer {
	t.Helper()
	opts.Bind = "127.0.0.1"
	ctx, cancel := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	done := make(chan error, 1)
	go func() {
		done <- serve(ctx, opts, out)
		_ = out.Close()
	}()
	s := runningServer{stop: sync.OnceFunc(func() {
		cancel()
		_ = printed.Close()
		must(t, <-done)
	})}
	t.Cleanup(s.stop)

	lines := bufio.NewReader(printed)
	_, err := lines.ReadString('\n') // The first line announces the build.
	must(t, err)
	_, err = fmt.Fscanf(lines, "Play at http://127.0.0.1:%d\nInspect at %s\n", &s.port, &s.inspectorURL)
	must(t, err)
	s.url = fmt.Sprintf("http://127.0.0.1:%d", s.port)
	return s
}

func fetch(t *testing.T, url string) string {
	t.Helper()
	response, err := http.Get(url)
	must(t, err)
	body, err := io.ReadAll(response.Body)
	must(t, err)
	must(t, response.Body.Close())
	return string(body)
}

func TestTheBuildIsAnnouncedAndCanBeInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	var printed strings.Builder
	must(t, serve(ctx, options{Bind: "127.0.0.1"}, &printed))
	if text := printed.String(); !strings.HasPrefix(text, "Building") || strings.Contains(text, "Play at") {
		t.Errorf("it printed %q", text)
	}
}

func TestPhonesAreToldWhereToPlay(t *testing.T) {
	var own []net.Addr
	for _, ip := range []string{"127.0.0.1", "fe80::1", "192.0.2.7"} {
		own = append(own, &net.IPNet{IP: net.ParseIP(ip)})
	}
	for bind, want := range map[string]string{
		"127.0.0.1": "To let a phone on your network join, start again with --bind 0.0.0.0\n",
		"::":        "On a phone, play at http://192.0.2.7:7777\n",
		"192.0.2.7": "",
	} {
		if got := phoneAdvice(&net.TCPAddr{IP: net.ParseIP(bind), Port: 7777}, own); got != want {
			t.Errorf("on %s: got %q, want %q", bind, got, want)
		}
	}
}
