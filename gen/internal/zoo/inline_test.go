package zoo

import (
	"errors"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAnInlineValueOverItsLenIsRefused(t *testing.T) {
	for field, value := range map[string]Inlines{
		"Raw":                 {Raw: make([]byte, 5)},
		"Pair[1]":             {Pair: [2]string{"", "0123456789"}},
		"Buffs.Items[].Marks": {Buffs: []Buff{{Power: 1, Team: Red, Marks: make([]int8, 3)}}},
	} {
		_, deltaErr := InlinesCodec.AppendDelta(nil, nil, &value)
		_, exactErr := InlinesCodec.AppendExact(nil, &value)
		for _, err := range []error{deltaErr, exactErr} {
			if !errors.Is(err, wire.ErrTooLong) || !strings.HasPrefix(err.Error(), field[:3]) {
				t.Errorf("%s gave %v", field, err)
			}
		}
	}
}

func TestUnusedElementsAreZeroLanes(t *testing.T) {
	var packer wire.Packer
	state := netgenInlines_layout.NewState()
	netgenInlines_layout.Pack(&packer, &state, &Inlines{})
	if packer.Err() != nil || len(packer.Clamped()) > 0 || slices.Max(state.Lanes) != 0 {
		t.Errorf("got %v, with %v clamped and the error %v", state.Lanes, packer.Clamped(), packer.Err())
	}
}

func TestAnInlineValueIsPrintedAsTheGameSeesIt(t *testing.T) {
	root, err := layout.Parse([]byte(netgenInlines_layout.Fields))
	must(t, err)
	state := netgenInlines_layout.NewState()
	value := Inlines{Tag: "Zoë", Raw: []byte{}, Buffs: []Buff{{Power: 2, Team: Red}}, Secret: []uint16{7}}
	netgenInlines_layout.Pack(&wire.Packer{}, &state, &value)
	text, err := layout.NewPrinter(root).Append(nil, &state)
	must(t, err)
	const want = `{"Tag":"Zoë","Raw":[],"Buffs":[{"Power":2,"Team":"Red","Marks":null}],"Trail":null,` +
		`"Pair":["",""],"Secret":[7]}`
	if string(text) != want {
		t.Errorf("got %s", text)
	}
}

func TestOnlyTheUsedElementsOfACommandAreValidated(t *testing.T) {
	must(t, OrderCommand.Validate(&Order{Units: []uint8{9}, Price: big.NewInt(12345)}))
	expectField(t, OrderCommand.Validate(&Order{}), "Units")
	expectField(t, OrderCommand.Validate(&Order{Units: []uint8{10}}), "Units[]")
	expectField(t, OrderCommand.Validate(&Order{Units: []uint8{1}, Price: big.NewInt(123456)}), "Price")
}

// growTrail changes slices in place, which would also change any saved value that shared their memory.
func growTrail(w *world.World) {
	for _, v := range InlinesChannel.Simulated(w) {
		v.Trail[0]++
		v.Buffs[0].Marks[0]++
	}
}

func TestAnInlineSliceThatChangesInPlaceIsPredicted(t *testing.T) {
	report := func(err error) { t.Error(err) }
	s, err := server.New(Protocol, server.Config{Step: growTrail, OnError: report})
	must(t, err)
	c, err := client.New(Protocol, client.Config{Step: growTrail, OnError: report})
	must(t, err)
	network := nettest.New(s, 1)
	network.Join(c, nettest.Link{Delay: 50 * time.Millisecond})
	start := Inlines{Trail: []float32{0}, Buffs: []Buff{{Power: 1, Team: Red, Marks: []int8{0}}}, Secret: []uint16{1}}
	e, err := s.World().Spawn(world.Server, InlinesChannel.With(start))
	must(t, errors.Join(err, e.PredictForAll(true)))
	network.Advance(3 * time.Second)

	copied, _ := c.World().Find(e.ID())
	live, drawn := InlinesChannel.Get(copied), InlinesChannel.View(copied)
	behind := live.Trail[0] - drawn.Trail[0]
	if live.Trail[0] <= InlinesChannel.Get(e).Trail[0] || behind <= 0 || behind > 1 || live.Secret != nil {
		t.Errorf("the client has %+v and draws %+v, and the server has %+v", live, drawn, InlinesChannel.Get(e))
	}
	if rollbacks := c.Stats().Rollbacks; rollbacks != 0 || InlinesChannel.Policy().Reliable {
		t.Errorf("%d rollbacks, with the policy %+v", rollbacks, InlinesChannel.Policy())
	}

	InlinesChannel.Get(e).Tag = "changed"
	network.Advance(time.Second)
	if rollbacks := c.Stats().Rollbacks; rollbacks != 1 || live.Tag != "changed" {
		t.Errorf("%d rollbacks gave the tag %q", rollbacks, live.Tag)
	}
}
