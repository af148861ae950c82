package golden

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/golden/internal/bazaar"
	"github.com/netgen-go/netgen/internal/edit"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/inspect/recording"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

func newBazaar(t *testing.T) *server.Server {
	s, err := server.New(bazaar.Protocol, server.Config{
		OnJoin:  bazaar.Join,
		Step:    func(w *world.World) { must(t, bazaar.Step(w)) },
		OnError: func(err error) { t.Error(err) },
	})
	must(t, err)
	return s
}

// TestBazaarVector records a client that is sent edits, parents and smooth fields.
func TestBazaarVector(t *testing.T) {
	_, model := checked(t, "internal/bazaar")
	compareLayout(t, "vectors/bazaar.json", model)

	network := nettest.New(newBazaar(t), 1)
	link := nettest.Link{Delay: 30 * time.Millisecond, Loss: 0.1}
	tr := &transcript{Conn: network.Dial(link), t: t, lastValues: map[string]string{}}
	c, err := client.New(bazaar.Protocol, client.Config{OnError: func(err error) { t.Error(err) }})
	must(t, err)
	c.Connect(tr)

	const frames, frameTime = 150, 20 * time.Millisecond
	parents := map[world.Entity]world.ID{}
	for frame := range frames {
		tr.ms = int64(frame) * frameTime.Milliseconds()
		c.Update(network.Now())
		for e := range c.World().Entities() {
			if parent := e.Parent().ID(); parent != parents[e] {
				parents[e] = parent
				tr.note(`"entity":%d,"parent":%d`, e.ID(), parent)
			}
		}
		noteLatest(tr, c.World(), bazaar.StallChannel)
		noteLatest(tr, c.World(), bazaar.KiteChannel)
		noteLatest(tr, c.World(), bazaar.RibbonChannel)
		network.Advance(frameTime)
	}
	compare(t, "vectors/bazaar.jsonl", tr.lines.Bytes())
}

// TestSmoothVectors writes a few residuals in each table of the smooth code, and with no table.
func TestSmoothVectors(t *testing.T) {
	var out bytes.Buffer
	base := wire.Baseline{Slope: wire.SlopeOf(5, 6, 8), FarSlope: wire.FarSlopeOf(0, 6, 8)}
	for moving := range 8 {
		for _, acceleration := range []int64{0, 4, 40} {
			var near, far [3]int64
			for lane := range near {
				if moving>>lane&1 != 0 {
					near[lane] = int64(7*lane-9) + acceleration
					far[lane] = int64(6*(7*lane-9) + lane)
				}
			}
			forecast := base.Forecast(triple(near), triple(far))
			for _, change := range smoothChanges(near) {
				var w wire.Writer
				w.Reserve(wire.SmoothBits(3, 64))
				w.PutSmooth(forecast, 3, triple(change))
				fmt.Fprintf(&out, `{"older":5,"newer":6,"now":8,"far":0,"fromOlder":%s,"fromFar":%s,"change":%s,`,
					asJSON(t, near), asJSON(t, far), asJSON(t, change))
				fmt.Fprintf(&out, `"bits":%d,"bytes":"%x"}`+"\n", w.Len(), w.Bytes())
			}
		}
	}
	compare(t, "vectors/smooth.jsonl", out.Bytes())
}

func triple(v [3]int64) wire.Triple { return wire.Triple{X: v[0], Y: v[1], Z: v[2]} }

// smoothChanges returns some changes that are close to, and far from, twice a trend.
func smoothChanges(trend [3]int64) (changes [][3]int64) {
	for _, change := range [][3]int64{{}, {1, 0, -1}, {-2, 1, 1}, {3, -3, 2}, {-20, 9, 4}, {1000, 0, 5}} {
		for lane := range change {
			if trend[lane] == 0 && change[0] < 1000 {
				change[lane] = 0
			}
			change[lane] += 2 * trend[lane]
		}
		changes = append(changes, change)
	}
	return slices.Compact(changes)
}

// TestEditVectors writes the edits between some pairs of blobs. Any edits that make the same blob are as good.
func TestEditVectors(t *testing.T) {
	const text = "the quick brown fox jumps over the lazy dog"
	shifted := func(bits uint, s string) []byte {
		var w wire.Writer
		w.Bits(0, bits)
		for _, b := range []byte(s) {
			w.Bits(uint64(b), 8)
		}
		return w.Bytes()
	}
	var out bytes.Buffer
	for _, pair := range [][2][]byte{
		{nil, []byte("short")},
		{nil, bytes.Repeat([]byte("ab"), 100)},
		{[]byte(text), []byte("the quick brown cat jumps over the lazy dog")},
		{[]byte(text), []byte("the lazy dog jumps over the quick brown fox!")},
		{[]byte(text), []byte(text[:20])},
		{shifted(3, text), shifted(6, text+"................................")},
		{[]byte(text), nil},
	} {
		var w wire.Writer
		encoder := edit.Encoder{Cache: &edit.Cache{}, Room: math.MaxInt32}
		encoder.WriteBlob(&w, pair[1], pair[0])
		fmt.Fprintf(&out, `{"base":%q,"sent":%q,"bits":%d,"blob":%q}`+"\n",
			hex.EncodeToString(pair[0]), hex.EncodeToString(w.Bytes()), w.Len(), hex.EncodeToString(pair[1]))
	}
	compare(t, "vectors/edits.jsonl", out.Bytes())
}

func TestStoredWorldWithAFamilyOpensWhole(t *testing.T) {
	s, err := server.New(bazaar.Protocol, server.Config{Restore: stored(t, "family.world")})
	must(t, err)
	ribbon, _ := bazaar.RibbonChannel.OwnedBy(s.World(), world.Server)
	if kite := bazaar.KiteChannel.Get(ribbon.Parent()); kite == nil || kite.Name != "red" {
		t.Errorf("the ribbon is tied to %v", kite)
	}
}

func TestStoredRecordingOfFormat2PlaysWhole(t *testing.T) {
	data, err := os.ReadFile("bazaar.recording")
	must(t, err)
	file, err := recording.Open(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	var text bytes.Buffer
	must(t, errors.Join(file.WriteJSON(&text), file.WriteBandwidth(&text)))
	compare(t, "bazaar.recording.txt", text.Bytes())

	play, err := file.Play(bazaar.Protocol, client.Config{})
	must(t, err)
	must(t, play.SeekTo(file.Duration()))
	e, stall := bazaar.StallChannel.OwnedBy(play.Client().World(), 1)
	if children := slices.Collect(e.Children()); len(stall.Wares) != 13 || len(children) != 1 {
		t.Errorf("it ends with %v and the children %v", *stall, children)
	}
}
