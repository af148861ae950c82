package inspect

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/netgen-go/netgen/internal/chromium"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// hiddenTables is a JavaScript expression for the IDs of the tables that cannot be seen.
const hiddenTables = `[...document.querySelectorAll("tbody")].filter(e => !e.checkVisibility()).map(e => e.id)`

func TestThePageInChromium(t *testing.T) {
	chromium.Require(t)
	g := newGame(t)
	in := &Inspector{}
	in.Watch(g.server.World())
	for range maxValuesPerPage + 25 {
		_, err := g.server.World().Spawn(world.Server, ScoreChannel.With(Score{}))
		must(t, err)
	}
	url, err := in.Serve(t.Context(), 0)
	must(t, err)
	playing, stop := context.WithCancel(t.Context())
	defer stop()
	go func() {
		for frames := time.Tick(10 * time.Millisecond); playing.Err() == nil; <-frames {
			g.network.Advance(20 * time.Millisecond)
		}
	}()

	page := chromium.Open(t, url+"under/a/path")
	page.Await(`document.querySelector("#parts")?.innerText.includes("Body.Pos.X")`)
	page.Text(`document.getElementById("channel-bag").click()`)
	page.Await(`document.querySelector(".value")`)
	for selector, want := range map[string]string{
		"#role":                      "host",
		"#transports":                "memory: internal",
		"#peers":                     markupName,
		"#peers .n":                  " ms",
		"#channels":                  markupName + " ×1",
		".value":                     `"Notes":"Ann"`,
		"#parts figure:nth-child(2)": "Tell",
		"#budgets small.bad":         "of 100 B",
		"#refusals":                  "NO_HANDLER",
	} {
		if got := page.Text(`document.querySelector("` + selector + `").innerText`); !strings.Contains(got, want) {
			t.Errorf("%s says %q, without %q", selector, got, want)
		}
	}
	same(t, "elements made from a name", page.Text(`document.querySelectorAll("img").length`), "0")
	same(t, "the sections that have nothing to show", page.Text(hiddenTables),
		"corrections,reported-corrections,unpredicted")
	same(t, "a graph is drawn",
		page.Text(`document.querySelector("#parts polygon").getBoundingClientRect().height > 10`), "true")
	const foreign = `performance.getEntriesByType("resource").filter(r => !r.name.startsWith(location.origin))`
	same(t, "what came from elsewhere", page.Text(foreign+".length"), "0")

	const pagers = `[...document.querySelectorAll(".value button")]`
	page.Text(`document.getElementById("channel-score").click()`)
	page.Await(pagers + `[0]?.textContent === "25 more"`)
	page.Text(pagers + "[0].click()")
	page.Await(pagers + `[0]?.textContent === "100 earlier"`)
	same(t, "the rows of the second page", page.Text(`document.querySelectorAll(".value").length`), "26")
	page.Text(pagers + "[0].click()")
	page.Await(pagers + `[0]?.textContent === "25 more"`)

	stop()
	page.Await(`document.querySelector("#trouble").innerText.includes("has stopped")`)
}

// stagedState returns a made-up state in which every list is longer than the page shows at first. Each tick gives a
// different state, so that the page has something to redraw.
func stagedState(tick world.Tick) pageState {
	long := strings.Repeat("Long", 16)
	s := pageState{
		Role:     "host",
		Protocol: long,
		Tick:     tick,
		Budgets:  &budgets{},
		Refusals: map[protocol.Code]uint64{protocol.IncompatibleMajor: 1},
	}
	for _, name := range []string{"quic", "websocket", "webtransport"} {
		s.Transports = append(s.Transports, transport.SupportOf(name))
	}
	owners := map[world.Peer]int{}
	// The first peer comes and goes, which moves every row below it.
	for id := world.Peer(1 + tick%2); id <= 8; id++ {
		s.Peers = append(s.Peers, peer{
			ID:    id,
			Name:  fmt.Sprint(long, id),
			Where: "[2001:db8:1234:5678:9abc:def0:1234:5678]:65535",
			Link: &linkStats{
				Rollbacks:   uint64(tick),
				Unpredicted: int(id % 2),
				Correction:  &reportedCorrection{Field: markupName + long, Size: math.MaxFloat32},
			},
		})
	}
	// The two fields change places on every tick.
	s.Corrections = rankCorrections(map[string]protocol.Corrections{
		long:    {Count: 2, Total: 1.0 / 3, Largest: 12345.6, Last: 1e-7},
		"Car.X": {Count: uint64(1 + tick%2*2), Total: float64(tick)},
	})
	for id := range world.Peer(8) {
		owners[id] = 1
	}
	s.Channels = []channel{
		{Name: long, Policy: []string{"prediction=reconcile"}, Owners: owners},
		{Name: "last", Policy: []string{"reliable"}, Owners: map[world.Peer]int{}},
	}
	// Ranked by total cost, the fields run from i to a. Ranked by name or by the last second alone, they would run from
	// a to i.
	s.Seconds = []trafficSample{
		{Fields: map[string]uint64{}},
		{Fields: map[string]uint64{}, RPCs: map[string]uint64{long: 8}},
	}
	for i, name := range strings.Split("abcdefghi", "") {
		s.Seconds[0].Fields[name] = uint64(i) * 1600
		s.Seconds[1].Fields[name] = uint64(9-i) * 16
	}
	return s
}

func TestReadingThePageInChromium(t *testing.T) {
	chromium.Require(t)
	var ticks atomic.Uint64
	routes := http.NewServeMux()
	routes.Handle("/", &Inspector{})
	routes.HandleFunc("/state.json", func(w http.ResponseWriter, _ *http.Request) {
		state := stagedState(world.Tick(ticks.Add(1)))
		_ = json.NewEncoder(w).Encode(state) // An error means that the browser has gone.
	})
	web := httptest.NewServer(routes)
	t.Cleanup(web.Close)
	page := chromium.Open(t, web.URL)
	page.Await(`document.querySelector("#parts li")`)
	const summary = `document.getElementById("summary").textContent`
	awaitRedraw := func() {
		page.Await(fmt.Sprintf("%s !== %q", summary, page.Text(summary)))
	}

	const fields = `[...document.querySelectorAll("#parts figure:nth-child(3) li > :first-child")]` +
		`.map(name => name.textContent)`
	same(t, "fields by cost", page.Text(fields), "i,h,g,f,e,d,3 more")
	same(t, "the mean of the costliest",
		page.Text(`document.querySelector("#parts figure:nth-child(3) li .n").textContent`), "801 B/s")

	page.Text(`document.querySelector("#parts button").click()`)
	page.Text(`document.querySelector("#channels td:last-child button").click()`)
	awaitRedraw()
	same(t, "all fields", page.Text(fields), "i,h,g,f,e,d,3 more,c,b,a")
	same(t, "all owners", page.Text(`document.querySelectorAll(".owner").length`), "8")

	const lastRow = `document.querySelector("#peers tr:last-child")`
	page.Text(`document.getElementById("channel-last").focus()`)
	page.Text("getSelection().selectAllChildren(" + lastRow + ")")
	selected := page.Text("getSelection()")
	awaitRedraw()
	awaitRedraw()
	same(t, "a row was selected", strings.Contains(selected, "Long8"), true)
	same(t, "the selection after two redraws", page.Text("getSelection()"), selected)
	same(t, "the focus after two redraws", page.Text("document.activeElement.id"), "channel-last")
	page.Text("getSelection().empty()")
	page.Await(fmt.Sprintf("%s.innerText.trim() !== %q", lastRow, strings.TrimSpace(selected)))

	cellsOf := func(row string) string {
		return page.Text(`[...document.querySelector("` + row + `").cells].map(e => e.textContent).join("|")`)
	}
	long := strings.Repeat("Long", 16)
	same(t, "the hidden tables", page.Text(hiddenTables), "")
	same(t, "a field's corrections", cellsOf("#corrections [data-key^=Long]"), long+"|2|0.167|12,346|1.00e-7")
	same(t, "a reported correction",
		cellsOf("#reported-corrections tr:last-child"), "8|"+long+"8|"+markupName+long+"|3.40e+38")
	same(t, "elements made from a reported field", page.Text(`document.querySelectorAll("img").length`), "0")
	same(t, "the last peer with unpredicted entities", cellsOf("#unpredicted tr:last-child"), "7|"+long+"7|1")

	page.Text(`getSelection().selectAllChildren(document.querySelector("#corrections [data-key^=Car]"))`)
	selected = page.Text("getSelection()")
	awaitRedraw()
	awaitRedraw()
	same(t, "a field was selected", strings.Contains(selected, "Car.X"), true)
	same(t, "the selection after the fields changed places", page.Text("getSelection()"), selected)
	page.Text("getSelection().empty()")

	// Hold the mouse button down for longer than the interval between two redraws.
	page.Text(`document.getElementById("pause").click()`)
	button, err := page.Element("#channel-last")
	must(t, err)
	must(t, button.Hover())
	must(t, page.Mouse.Down(proto.InputMouseButtonLeft, 1))
	page.Text(`document.getElementById("pause").click()`)
	atPress := page.Text(summary)
	page.Text("setTimeout(() => window.wasLong = true, 1500)")
	page.Await("window.wasLong")
	same(t, "the page while a button is down", page.Text(summary), atPress)
	must(t, page.Mouse.Up(proto.InputMouseButtonLeft, 1))
	page.Await(`document.getElementById("channel-last").ariaExpanded === "true"`)

	for _, width := range []int{320, 390, 844, 900} {
		must(t, page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: 800}))
		tooWide := fmt.Sprintf(`[...document.querySelectorAll("body *")]
			.filter(e => e.getBoundingClientRect().right > %d).map(e => e.tagName)`, width)
		same(t, fmt.Sprintf("what sticks out of %d pixels", width), page.Text(tooWide), "")
	}
}
