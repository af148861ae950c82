package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/netgen-go/netgen/internal/chromium"
)

// These JavaScript expressions are the player's own car as it is drawn, and its speed along its heading.
const (
	mine  = "window.football?.scene?.Cars.find(car => car.Mine)"
	speed = "(car => car.VX * Math.cos(car.Angle) + car.VY * Math.sin(car.Angle))(" + mine + ")"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startServer serves the game on loopback until the test ends, and returns the page's URL.
func startServer(t *testing.T) string {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	done := make(chan error, 1)
	go func() {
		done <- serve(ctx, options{Bind: "127.0.0.1", Seed: 1, InputDelay: 2}, out)
		_ = out.Close()
	}()
	t.Cleanup(func() {
		cancel()
		_ = printed.Close()
		must(t, <-done)
	})

	lines := bufio.NewReader(printed)
	_, err := lines.ReadString('\n') // The first line announces the build.
	must(t, err)
	var url string
	_, err = fmt.Fscanf(lines, "Play at %s\n", &url)
	must(t, err)
	go func() { _, _ = io.Copy(io.Discard, lines) }() // The server waits until its later lines are read.
	return url
}

func TestAPersonCanPlayInChromium(t *testing.T) {
	chromium.Require(t)
	url := startServer(t)
	t.Run("keyboard", func(t *testing.T) { playWithKeys(t, chromium.Open(t, url)) })
	t.Run("phone", func(t *testing.T) { playWithFingers(t, chromium.Open(t, "about:blank"), url) })
}

func playWithKeys(t *testing.T, page chromium.Page) {
	page.Await(mine + " && football.scene.Cars.length === 4 && football.scene.Ball")
	must(t, page.Keyboard.Press(input.Space))
	page.Await(mine + ".Boosting")
	must(t, page.Keyboard.Release(input.Space))
	must(t, page.Keyboard.Press(input.KeyS))
	must(t, page.Keyboard.Press(input.KeyA))
	page.Await(fmt.Sprintf("%s < -5 && %s.Spin > 1", speed, mine))
	page.Await("football.scene.Ball.VX !== 0") // The bots are playing too.

	page.Text("document.getElementById('lag').focus()")
	must(t, page.Keyboard.Type(input.End))
	page.Await("document.getElementById('lag-shown').textContent === '300 ms' && football.scene.RoundTripMillis > 250")
}

func playWithFingers(t *testing.T, page chromium.Page, url string) {
	must(t, proto.EmulationSetTouchEmulationEnabled{Enabled: true, MaxTouchPoints: new(5)}.Call(page))
	must(t, page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: 390, Height: 750, Mobile: true}))
	must(t, page.Navigate(url))
	page.Await(mine)
	const size = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
	if got := page.Text(size); got != "390,750" {
		t.Errorf("the page's size is %s, which is not the screen's", got)
	}

	fingerOn := func(number float64, control string) *proto.InputTouchPoint {
		box := fmt.Sprintf("document.querySelector('[data-control=%s]').getBoundingClientRect()", control)
		x, err := strconv.ParseFloat(page.Text(box+".x"), 64)
		must(t, err)
		y, err := strconv.ParseFloat(page.Text(box+".y"), 64)
		must(t, err)
		return &proto.InputTouchPoint{ID: &number, X: x + 25, Y: y + 25}
	}
	must(t, page.Touch.Start(fingerOn(0, "right"), fingerOn(1, "forward")))
	page.Await(fmt.Sprintf("%s > 5 && %s.Spin > 1", speed, mine))
	must(t, page.Touch.Move(fingerOn(0, "right"), fingerOn(1, "boost")))
	page.Await(mine + ".Boosting")
	must(t, page.Touch.End())
	page.Await("Object.values(football.controls()).every(value => !value)")
}
