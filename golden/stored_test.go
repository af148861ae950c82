package golden

import (
	"bytes"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/inspect/recording"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
)

// stored reads a file in a format that users may have kept. The flag -update never rewrites such a file.
func stored(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("session/" + name)
	must(t, err)
	return data
}

func TestStoredWorldOpensWhole(t *testing.T) {
	played, err := server.New(game.Protocol, server.Config{OnJoin: game.Join, Step: game.Step})
	must(t, err)
	network := nettest.New(played, 1)
	for range 2 {
		c, err := client.New(game.Protocol, client.Config{})
		must(t, err)
		network.Join(c, nettest.Link{Delay: 10 * time.Millisecond})
		network.Advance(3 * time.Second)
	}
	want, err := played.Save()
	must(t, err)

	for _, name := range []string{"hello.world", "format2.world"} {
		restored, err := server.New(game.Protocol, server.Config{Restore: stored(t, name)})
		must(t, err)
		got, err := restored.Save()
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s is not the match that it was saved from (-want +got):\n%s", name, diff)
		}
	}
}

func TestStoredTokenOpensWhole(t *testing.T) {
	want := session.Token{
		Address:    "127.0.0.1:7777",
		Name:       "Friday night",
		Profile:    "free-host",
		ExactBuild: true,
		Manifest:   session.Manifest{Product: "example.com/game", Build: "v1.2.0", Content: "c0ffee", Modded: true},
		Packages:   []protocol.Package{{Name: "game", Major: 1, Hashes: []uint64{1, 2, 1<<64 - 1}}},
		Oldest:     map[string]protocol.Version{"game": {Major: 1, Minor: 1}},
	}
	got, err := session.ParseToken(string(stored(t, "invitation.token")))
	must(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestStoredRecordingPlaysWhole(t *testing.T) {
	data, err := os.ReadFile("hello.recording")
	must(t, err)
	file, err := recording.Open(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	var text bytes.Buffer
	must(t, errors.Join(file.WriteJSON(&text), file.WriteBandwidth(&text)))
	compare(t, "hello.recording.txt", text.Bytes())

	play, err := file.Play(game.Protocol, client.Config{})
	must(t, err)
	must(t, play.SeekTo(file.Duration()))
	e, hero := game.HeroChannel.OwnedBy(play.Client().World(), 1)
	items := game.BackpackChannel.Get(e).Items
	if *hero != (game.Hero{Score: 40}) || len(items) != 4 || !file.Complete() {
		t.Errorf("it ends with %v and %q", *hero, items)
	}
}
