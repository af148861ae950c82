package rooms

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"github.com/netgen-go/netgen/internal/chromium"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room"
)

// openList shows an inspector's list in a browser. The inspector is mounted under a prefix, as a game may do.
func openList(t *testing.T, in *Inspector) chromium.Page {
	web := httptest.NewServer(http.StripPrefix("/ops", in))
	t.Cleanup(web.Close)
	page := chromium.Open(t, web.URL+"/ops/")
	page.Await(`document.querySelector("#rooms a")`)
	return page
}

func TestFollowingALiveRoomInChromium(t *testing.T) {
	chromium.Require(t)
	s := startServer(t)
	info, leave := s.createRoom(room.Settings{Name: markup, Metadata: map[string]string{markup: markup}, Private: true})
	page := openList(t, New(s.Server))

	page.Await(`document.querySelector("#process").innerText.includes("%")`)
	const cells = `[...document.querySelector("#rooms tr").cells].slice(0, 7).map(e => e.textContent).join("|")`
	want := []string{info.ID, info.Code, "duel", markup, markup + "=" + markup, "private", "1 of 2"}
	same(t, "the room's row", page.Text(cells), strings.Join(want, "|"))
	same(t, "elements made from a player's text", page.Text(`document.querySelectorAll("img").length`), "0")
	same(t, "the title", page.Text("document.title"), "netgen rooms")

	page.Text(`document.querySelector("#rooms a").click()`)
	page.Await(`document.querySelector("#peers")?.innerText.includes("Ada")`)
	leave()
	page.Await(`document.querySelector("#trouble").innerText.includes("has ended, or has moved")`)
}

func TestFindingOneOfManyRoomsInChromium(t *testing.T) {
	chromium.Require(t)
	s := stageRooms(10_000)
	s.stats.Draining = true
	s.stats.Refusals = map[protocol.Code]uint64{room.Full: 1200}
	s.rooms[1].Info.Name = strings.Repeat("Long", 16)
	s.rooms[2].Info.Metadata = map[string]string{"map": strings.Repeat("W", 1000)}
	s.rooms[7000].Info.Name = "The Needle"
	s.rooms[9000].Overruns = 3
	page := openList(t, &Inspector{server: s})
	awaitList := func(firstID, counts string) {
		t.Helper()
		page.Await(fmt.Sprintf(`document.querySelector("#rooms a")?.textContent === %q`, firstID))
		same(t, "the counts", page.Text(`document.getElementById("range").textContent`), counts)
	}

	awaitList("00000", "1–50 of 10,000")
	same(t, "the alerts", page.Text(`document.getElementById("alerts").textContent`), "draining")
	same(t, "the refusals", page.Text(`document.getElementById("refusals").textContent`), "ROOM_FULL1,200")
	for _, width := range []int{320, 844, 900, 1280} {
		must(t, page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: 800}))
		tooWide := fmt.Sprintf(`[...document.querySelectorAll("body *")]
			.filter(e => e.getBoundingClientRect().right > %d).map(e => e.tagName)`, width)
		same(t, fmt.Sprintf("what sticks out of %d pixels", width), page.Text(tooWide), "")
	}

	page.Text(`document.getElementById("next").click()`)
	awaitList("00050", "51–100 of 10,000")
	page.Text(`document.getElementById("previous").click()`)
	awaitList("00000", "1–50 of 10,000")

	sort, err := page.Element("#sort")
	must(t, err)
	must(t, sort.Select([]string{"most overruns"}, true, "text"))
	awaitList("09000", "1–50 of 10,000")

	search, err := page.Element("#search")
	must(t, err)
	must(t, search.Input("needle"))
	awaitList("07000", "1–1 of 1 found among 10,000")
	same(t, "the next page is out of reach", page.Text(`document.getElementById("next").disabled`), "true")
}
