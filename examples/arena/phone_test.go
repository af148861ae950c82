package main

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"github.com/netgen-go/netgen/internal/chromium"
)

// phone is a page on a touch screen.
type phone struct {
	chromium.Page
	t *testing.T
}

// number evaluates a JavaScript expression whose value is a number.
func (p phone) number(expression string) float64 {
	p.t.Helper()
	n, err := strconv.ParseFloat(p.Text(expression), 64)
	must(p.t, err)
	return n
}

// finger returns a touch at an offset in pixels from the centre of an element. The number tells fingers apart.
func (p phone) finger(number float64, id string, right, down float64) *proto.InputTouchPoint {
	p.t.Helper()
	box := fmt.Sprintf("document.getElementById(%q).getBoundingClientRect()", id)
	x := p.number(box + ".x + " + box + ".width / 2")
	y := p.number(box + ".y + " + box + ".height / 2")
	return &proto.InputTouchPoint{ID: &number, X: x + right, Y: y + down}
}

func (p phone) tap(id string) {
	p.t.Helper()
	at := p.finger(0, id, 0, 0)
	must(p.t, p.Touch.Tap(at.X, at.Y))
}

// awaitAim waits for the ship to point within a few degrees of an angle.
func (p phone) awaitAim(degrees float64) {
	p.t.Helper()
	p.Await(fmt.Sprintf("Math.cos((%s.Aim - (%v)) * Math.PI / 180) > 0.995", mine, degrees))
}

// countShots is JavaScript that wraps arena.frame, so that window.shots counts the lasers that are fired.
const countShots = `(frame => arena.frame = () => {
	const text = frame();
	window.shots += (JSON.parse(text).Events ?? []).filter(event => event.Kind === "shot").length;
	return text;
})(arena.frame, window.shots = 0)`

// orientation is one way of holding a phone.
type orientation struct {
	width  int
	height int
	// right is 1, 0 or -1: how far right on the screen one goes by following the floor's Y axis.
	right float64
	// down is 1, 0 or -1: how far down the screen one goes by following the floor's Y axis.
	down float64
}

func TestAPhoneCanPlayUprightAndSideways(t *testing.T) {
	chromium.Require(t)
	url := startServer(t, options{}).url
	p := phone{Page: chromium.Open(t, "about:blank"), t: t}
	must(t, proto.EmulationSetTouchEmulationEnabled{Enabled: true, MaxTouchPoints: new(5)}.Call(p))

	upright := orientation{width: 390, height: 750, right: -1}
	sideways := orientation{width: 750, height: 390, down: 1}
	for _, screen := range []orientation{upright, sideways} {
		metrics := &proto.EmulationSetDeviceMetricsOverride{Width: screen.width, Height: screen.height, Mobile: true}
		must(t, p.SetViewport(metrics))
		must(t, p.Navigate(url))
		p.Await("window.arena?.scene && " + mine)
		p.Text(countShots)

		p.checkFloorFits(screen)
		p.useThreeFingers(screen)
		p.fireAtCentre()
		p.dash()
		p.useMenuAndChat()
	}
}

func (p phone) checkFloorFits(screen orientation) {
	const stage = "document.getElementById('stage').getBoundingClientRect()"
	width := p.number(stage + ".width")
	height := p.number(stage + ".height")
	floorIsSmall := min(width, height) < 320 || max(width, height) < 530
	pageIsTooWide := p.number("document.documentElement.scrollWidth") > float64(screen.width)
	if floorIsSmall || pageIsTooWide {
		p.t.Errorf("%+v: the floor has %v by %v pixels, or the page is too wide", screen, width, height)
	}
}

// useThreeFingers flies along the floor's Y axis, fires the opposite way and launches a rocket, all at once.
func (p phone) useThreeFingers(screen orientation) {
	start := p.number(mine + ".Pos.Y")
	fly := p.finger(0, "fly", 40*screen.right, 40*screen.down)
	aim := p.finger(1, "aim", -40*screen.right, -40*screen.down)
	rocket := p.finger(2, "rocket", 0, 0)
	must(p.t, p.Touch.Start(fly, aim, rocket))
	p.Await(fmt.Sprintf("%s.Pos.Y > %v + 3 && window.shots > 1 && %[1]s.RocketCharge < 1", mine, start))
	p.awaitAim(-90)
	must(p.t, p.Touch.End())
	p.Await("(c => !c.laser && !c.rocket && c.move.x === 0 && c.move.y === 0)(arena.controls())")
}

// fireAtCentre touches the centre of the floor. A touch on the floor must fire at the point that is touched.
func (p phone) fireAtCentre() {
	shots := p.number("window.shots")
	must(p.t, p.Touch.Start(p.finger(0, "stage", 0, 0)))
	p.Await(fmt.Sprintf("window.shots > %v + 1", shots))
	p.awaitAim(math.Atan2(-p.number(mine+".Pos.Y"), -p.number(mine+".Pos.X")) * 180 / math.Pi)
	must(p.t, p.Touch.End())
}

func (p phone) dash() {
	must(p.t, p.Touch.Start(p.finger(0, "dash", 0, 0)))
	p.Await(mine + ".DashCharge < 1")
	must(p.t, p.Touch.End())
}

// useMenuAndChat checks that the menu button opens and closes the panel, and that chat shows with the panel closed.
func (p phone) useMenuAndChat() {
	const panelShows = "document.getElementById('lag').checkVisibility({visibilityProperty: true})"
	p.tap("menu")
	p.Await(panelShows)
	p.tap("menu")
	p.Await("!" + panelShows)

	const ticker = "document.getElementById('ticker')"
	p.Text("arena.say('hello')")
	p.Await(ticker + ".checkVisibility() && " + ticker + ".innerText.endsWith(': hello')")
}
