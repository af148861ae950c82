package golden

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/netgen-go/netgen/golden/internal/sample"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// transcript wraps a client's connection. It records, in order, the bytes that the client sends and
// receives, and the changes that the client's world goes through.
type transcript struct {
	transport.Conn
	t     *testing.T
	lines bytes.Buffer
	// ms is the time of the current frame, in milliseconds.
	ms int64
	// lastValues holds the JSON that was last recorded for each channel of each entity.
	lastValues map[string]string
}

func (tr *transcript) Dial() transport.Conn { return tr }

func (tr *transcript) note(format string, args ...any) {
	fmt.Fprintf(&tr.lines, `{"ms":%d,`+format+"}\n", append([]any{tr.ms}, args...)...)
}

func (tr *transcript) packet(way, path string, p []byte) []byte {
	if len(p) > 0 {
		tr.note(`%q:%q,"bytes":%q`, way, path, hex.EncodeToString(p))
	}
	return p
}

func (tr *transcript) SendDatagram(p []byte) { tr.Conn.SendDatagram(tr.packet("sent", "datagram", p)) }
func (tr *transcript) Write(p []byte) bool   { return tr.Conn.Write(tr.packet("sent", "stream", p)) }
func (tr *transcript) ReceiveDatagram() []byte {
	return tr.packet("received", "datagram", tr.Conn.ReceiveDatagram())
}

func (tr *transcript) Receive() ([]byte, error) {
	p, err := tr.Conn.Receive()
	return tr.packet("received", "stream", p), err
}

func asJSON[T any](t *testing.T, v T) string {
	text, err := json.Marshal(v)
	must(t, err)
	return string(text)
}

// noteLatest records each value of a channel that the server has changed since the previous call.
func noteLatest[T any](tr *transcript, w *world.World, channel *world.Channel[T]) {
	for e := range w.Entities() {
		key := fmt.Sprint(e.ID(), channel.Name())
		text := "null"
		if v, ok := channel.Latest(e); ok {
			text = asJSON(tr.t, v)
		}
		if old, known := tr.lastValues[key]; text != old && (known || text != "null") {
			tr.lastValues[key] = text
			tr.note(`"entity":%d,"channel":%q,"value":%s`, e.ID(), channel.Name(), text)
		}
	}
}

func (tr *transcript) follow(w *world.World) error {
	w.WatchEntities(
		func(e world.Entity) { tr.note(`"entity":%d,"owner":%d,"prefab":%d`, e.ID(), e.Owner(), e.Prefab()) },
		func(e world.Entity) { tr.note(`"entity":%d,"gone":true`, e.ID()) })
	w.WatchOwners(func(e world.Entity, _, owner world.Peer) { tr.note(`"entity":%d,"owner":%d`, e.ID(), owner) })
	sample.NewsRPC.Handle(w, func(_ world.Call, m sample.News) {
		tr.note(`"rpc":"News","value":%s`, asJSON(tr.t, m))
	})
	sample.SparkRPC.Handle(w, func(call world.Call, m sample.Spark) {
		tr.note(`"rpc":"Spark","about":%d,"value":%s`, call.Entity.ID(), asJSON(tr.t, m))
	})
	return sample.Digs.Follow(w,
		func(e world.Entity, base sample.Terrain) {
			if base != (sample.Terrain{}) {
				tr.note(`"rpc":"Terrain","about":%d,"value":%s`, e.ID(), asJSON(tr.t, base))
			}
		},
		func(e world.Entity, dig sample.Dig) {
			tr.note(`"rpc":"Dig","about":%d,"value":%s`, e.ID(), asJSON(tr.t, dig))
		})
}

// play makes the player send each kind of message that a client can send.
func (tr *transcript) play(w *world.World, frame int) {
	avatar, cursor := sample.CursorChannel.OwnedBy(w, w.Local())
	switch frame {
	case 30:
		sample.BuyRPC.Call(w, sample.Buy{Item: "lamp"}).Then(func(receipt sample.Receipt, err error) {
			must(tr.t, err)
			tr.note(`"reply":"Buy","value":%s`, asJSON(tr.t, receipt))
		})
		sample.BuyRPC.Call(w, sample.Buy{Item: "moon"}).Then(func(_ sample.Receipt, err error) {
			tr.note(`"reply":"Buy","error":%q`, err)
		})
	case 50:
		cursor.X = 12.3
		must(tr.t, sample.WaveRPC.Send(w, sample.Wave{At: avatar.ID()}))
	case 70:
		sample.BoardChannel.Get(w.Root()).Mark = "mine"
	}
}

// TestMatchVector records three seconds of the sample game on a link that loses, repeats and reorders.
func TestMatchVector(t *testing.T) {
	compare(t, "vectors/match.jsonl", recordMatch(t, 1))
	compare(t, "vectors/match.v2.jsonl", recordMatch(t, 2))
}

func recordMatch(t *testing.T, wireVersion int) []byte {
	report := func(err error) { t.Error(err) }
	s, err := server.New(sample.Protocol, server.Config{
		Setup:   sample.Setup,
		OnJoin:  sample.Join,
		Step:    sample.Step,
		OnError: report,
	})
	must(t, err)
	network := nettest.New(s, 1)
	network.Advance(200 * time.Millisecond)
	link := nettest.Link{
		Delay:     30 * time.Millisecond,
		Jitter:    10 * time.Millisecond,
		Loss:      0.15,
		Duplicate: 0.05,
		Reorder:   0.1,
	}
	tr := &transcript{Conn: network.Dial(link), t: t, lastValues: map[string]string{}}
	c, err := client.New(sample.Protocol, client.Config{
		Token:   "open sesame",
		Setup:   tr.follow,
		Input:   sample.Input,
		OnError: report,
	})
	must(t, err)
	must(t, nettest.UseWireVersion(c, wireVersion))
	c.Connect(tr)
	const frames, frameTime = 160, 20 * time.Millisecond
	for frame := range frames {
		tr.ms = int64(frame) * frameTime.Milliseconds()
		if frame == frames-10 {
			must(t, s.Kick(c.World().Local(), "that is all"))
		}
		c.Update(network.Now())
		w := c.World()
		noteLatest(tr, w, sample.BagChannel)
		noteLatest(tr, w, sample.BoardChannel)
		noteLatest(tr, w, sample.BodyChannel)
		noteLatest(tr, w, sample.CursorChannel)
		noteLatest(tr, w, sample.RunnerChannel)
		noteLatest(tr, w, sample.VitalsChannel)
		tr.play(w, frame)
		network.Advance(frameTime)
	}
	tr.note(`"ended":%q`, c.Err())
	if stats := c.Stats(); stats.Late == 0 || stats.Loss == 0 {
		t.Errorf("the link was too good to show much: %+v", stats)
	}
	return tr.lines.Bytes()
}
