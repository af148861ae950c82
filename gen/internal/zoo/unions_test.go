package zoo

import (
	"errors"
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

func TestAUnionRefusesWhatItDoesNotList(t *testing.T) {
	for _, test := range []struct {
		value       Caster
		field, text string
	}{
		{Caster{Casting: Stranger{}}, "Casting", "zoo.Stranger"},
		{Caster{Casting: &Fireball{}}, "Casting", "*zoo.Fireball"},
		{Caster{Known: []Ability{nil, (*Heal)(nil)}}, "Known[]", "nil pointer"},
		{Caster{Secret: Fireball{At: "north"}}, "Secret[Fireball].At", "string"},
	} {
		before := test.value
		_, appendErr := CasterCodec.AppendDelta(nil, nil, &test.value)
		_, exactErr := CasterCodec.AppendExact(nil, &test.value)
		for _, err := range []error{appendErr, exactErr, CasterCodec.Quantize(&test.value)} {
			expectField(t, err, test.field)
			if !errors.Is(err, wire.ErrUnion) || !strings.Contains(err.Error(), test.text) {
				t.Errorf("%s gave %v", test.field, err)
			}
		}
		if d := diff(&before, &test.value); d != "" {
			t.Errorf("a refusal changed the value:\n%s", d)
		}
	}
}

func TestAMemberNumberBeyondTheListChangesNothing(t *testing.T) {
	var writer wire.Writer
	writer.Count(5)
	out := Cast{Ability: &Rest{}}
	err := CastCodec.DecodeExact(&out, writer.Bytes())
	expectField(t, err, "Ability")
	if _, isRest := out.Ability.(*Rest); !errors.Is(err, wire.ErrUnion) || !isRest {
		t.Errorf("got %v and %+v", err, out)
	}
}

func TestAUnionIsPrintedUnderItsMembersName(t *testing.T) {
	state := netgenCaster_layout.NewState()
	value := Caster{Casting: Fireball{Radius: 2, At: Cell{X: 1}}, Known: []Ability{nil, &Rest{}}}
	netgenCaster_layout.Pack(&wire.Packer{}, &state, &value)
	text, err := layout.NewPrinter(layout.Generated(netgenCaster_layout.Fields)).Append(nil, &state)
	must(t, err)
	const want = `{"Casting":{"Fireball":{"Radius":2,"At":{"Cell":{"X":1,"Y":0}}}},"Known":[null,{"Rest":{}}],`
	if !strings.HasPrefix(string(text), want) {
		t.Errorf("got %s", text)
	}
}

func TestAUnionIsReplicatedAndValidated(t *testing.T) {
	var cast []Ability
	s, err := server.New(Protocol, server.Config{})
	must(t, err)
	CastRPC.Handle(s.World(), func(_ world.Call, c Cast) { cast = append(cast, c.Ability) })
	c, err := client.New(Protocol, client.Config{OnError: func(error) {}})
	must(t, err)
	network := nettest.New(s, 1)
	network.Join(c, nettest.Link{Delay: 20 * time.Millisecond})
	heal := &Heal{Targets: []uint16{1}}
	e, err := s.World().Spawn(world.Server, CasterChannel.With(Caster{Casting: heal, Secret: &Rest{}}))
	must(t, err)
	network.Advance(time.Second)

	// A change through the member's pointer is a change too.
	heal.Targets[0] = 2
	network.Advance(time.Second)
	copied, _ := c.World().Find(e.ID())
	if d := diff(&Caster{Casting: heal}, CasterChannel.Get(copied)); d != "" {
		t.Errorf("the client's copy (-want +got):\n%s", d)
	}

	expectField(t, CastRPC.Send(c.World(), Cast{Ability: Stranger{}}), "Ability")
	must(t, CastRPC.Send(c.World(), Cast{})) // the server refuses it
	must(t, CastRPC.Send(c.World(), Cast{Ability: w{N: 3}}))
	network.Advance(time.Second)
	if len(cast) != 1 || cast[0] != (w{N: 3}) {
		t.Errorf("the server handled %v", cast)
	}
}
