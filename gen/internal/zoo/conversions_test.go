package zoo

import (
	"errors"
	"image/color"
	"math/big"
	"testing"
	"time"

	"github.com/netgen-go/netgen/gen/internal/zoo/foreign"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

func endingAt(x float64) foreign.Interval {
	return foreign.IntervalOf(foreign.Fixed{}, foreign.FixedOf(x), false)
}

func TestARefusedConversionNamesTheFieldAndChangesNothing(t *testing.T) {
	for field, value := range map[string]Converted{
		"Height":           {Height: foreign.FixedOf(13), Gold: big.NewInt(1)},
		"Reach.Ends[1]":    {Height: foreign.FixedOf(1), Reach: endingAt(14)},
		"Reaches[].Ends[]": {Height: foreign.FixedOf(1), Reaches: []foreign.Interval{endingAt(13)}},
	} {
		delta, err := ConvertedCodec.AppendDelta(nil, nil, &value)
		must(t, err)
		exact, err := ConvertedCodec.AppendExact(nil, &value)
		must(t, err)
		var out Converted
		deltaErr := ConvertedCodec.DecodeDelta(&out, nil, delta)
		for _, err := range []error{deltaErr, ConvertedCodec.DecodeExact(&out, exact)} {
			expectField(t, err, field)
			if !errors.Is(err, wire.ErrConversion) || errors.Is(err, ErrUnlucky) == (field == "Reach.Ends[1]") {
				t.Errorf("%s gave %v", field, err)
			}
		}
		if d := diff(&Converted{}, &out); d != "" {
			t.Errorf("a refusal changed the value:\n%s", d)
		}
	}
}

func TestAFixedLayoutIsNotHalfAppliedEither(t *testing.T) {
	delta, err := SliderCodec.AppendDelta(nil, nil, &Slider{At: foreign.FixedOf(1), Range: endingAt(13)})
	must(t, err)
	var out Slider
	expectField(t, SliderCodec.DecodeDelta(&out, nil, delta), "Range.Ends[1]")
	if out != (Slider{}) {
		t.Errorf("got %+v", out)
	}
}

func TestAPanicInAConversionIsAnError(t *testing.T) {
	_, err := ConvertedCodec.AppendDelta(nil, nil, &Converted{Gold: big.NewInt(-1)})
	expectField(t, err, "Gold")
}

func TestAStateOfZerosIsNeverRefused(t *testing.T) {
	state := netgenConverted_layout.NewState()
	out := Converted{Gold: big.NewInt(5), Secret: endingAt(2)}
	must(t, netgenConverted_layout.Store(&out, &state, wire.Whole.Public()))
	if out.Gold != nil || out.Secret != (foreign.Interval{}) {
		t.Errorf("got %+v", out)
	}
}

func TestAConvertedCommandHasATextForm(t *testing.T) {
	sent := Nudge{By: foreign.FixedOf(-1.5), Range: endingAt(2)}
	text := string(NudgeCommand.AppendText(nil, &sent))
	var got Nudge
	must(t, NudgeCommand.ParseText(&got, []byte(text)))
	if text != "-1.5|0|2|False" || got != sent {
		t.Errorf("%q came back as %+v", text, got)
	}
	expectField(t, NudgeCommand.ParseText(&got, []byte("13|0|2|False")), "By")
}

func slide(w *world.World) {
	for e, nudge := range NudgeCommand.Each(w) {
		slider := SliderChannel.Get(e)
		slider.At = foreign.FixedOf(slider.At.Float() + nudge.By.Float())
	}
}

// convertedMatch joins a client that predicts with slide, and that nudges by *by. It collects the client's errors.
func convertedMatch(t *testing.T, by *float64, errs *[]error) (*world.World, *client.Client, *nettest.Net) {
	s, err := server.New(Protocol, server.Config{Step: slide})
	must(t, err)
	c, err := client.New(Protocol, client.Config{
		Step: slide,
		Input: func(w *world.World) {
			for e := range NudgeCommand.Each(w) {
				must(t, NudgeCommand.Set(e, Nudge{By: foreign.FixedOf(*by)}))
			}
		},
		OnError: func(err error) { *errs = append(*errs, err) },
	})
	must(t, err)
	network := nettest.New(s, 1)
	network.Join(c, nettest.Link{Delay: 40 * time.Millisecond})
	network.Advance(time.Second)
	return s.World(), c, network
}

func TestAConvertedValueIsPredictedAndSmoothed(t *testing.T) {
	var by float64
	var errs []error
	w, c, network := convertedMatch(t, &by, &errs)
	e, err := w.Spawn(c.World().Local(), SliderChannel.With(Slider{At: foreign.FixedOf(20)}), NudgeCommand.Attach())
	must(t, err)
	network.Advance(time.Second)
	own, _ := c.World().Find(e.ID())

	by = 0.25
	network.Advance(time.Second)
	if ahead := SliderChannel.Get(own).At.Float() - SliderChannel.Get(e).At.Float(); ahead <= 0 {
		t.Errorf("the client is ahead by %v", ahead)
	}
	by = 0
	network.Advance(time.Second)
	if rollbacks := c.Stats().Rollbacks; rollbacks != 0 {
		t.Errorf("%d rollbacks", rollbacks)
	}

	before := SliderChannel.Get(e).At.Float()
	SliderChannel.Get(e).At = foreign.FixedOf(90)
	must(t, network.Until(time.Second, func() bool { return c.Stats().Rollbacks == 1 }))
	network.Advance(50 * time.Millisecond)
	if drawn := SliderChannel.View(own).At.Float(); drawn <= before || drawn >= 90 || len(errs) > 0 {
		t.Errorf("on the way from %v to 90, the client draws %v, and has the errors %v", before, drawn, errs)
	}
}

func TestAChangeInsideAConvertedPointerIsSent(t *testing.T) {
	var errs []error
	w, c, network := convertedMatch(t, new(0.0), &errs)
	colour := &color.RGBA{R: 1}
	e, err := w.Spawn(world.Server, LampChannel.With(Lamp{}))
	must(t, err)
	LampChannel.Get(e).Colour = colour
	network.Advance(time.Second)
	colour.R = 2
	network.Advance(time.Second)
	copied, _ := c.World().Find(e.ID())
	if got := LampChannel.View(copied).Colour; got != *colour || LampChannel.Policy().Reliable || len(errs) > 0 {
		t.Errorf("the client draws %v, and has the errors %v", got, errs)
	}
}

func TestAValueThatItsConversionRefusesIsNeitherSentNorSaved(t *testing.T) {
	var reports []error
	s, err := server.New(Protocol, server.Config{OnError: func(err error) { reports = append(reports, err) }})
	must(t, err)
	c, err := client.New(Protocol, client.Config{OnError: func(err error) { t.Error(err) }})
	must(t, err)
	network := nettest.New(s, 1)
	network.Join(c, nettest.Link{})
	unlucky := Converted{Height: foreign.FixedOf(13), Gold: big.NewInt(7)}
	_, err = s.World().Spawn(world.Server, ConvertedChannel.With(unlucky))
	expectField(t, err, "Height")

	e, err := s.World().Spawn(world.Server, ConvertedChannel.With(Converted{}))
	must(t, err)
	network.Advance(time.Second)
	*ConvertedChannel.Get(e) = unlucky
	network.Advance(time.Second)
	copied, _ := c.World().Find(e.ID())
	if got := ConvertedChannel.Get(copied); got == nil || got.Gold != nil {
		t.Errorf("the client has %+v", got)
	}
	expectField(t, errors.Join(reports...), "Height")
	_, err = s.Save()
	expectField(t, err, "Height")
}

func TestAClientsWriteThatAConversionRefusesChangesNothingOnTheServer(t *testing.T) {
	var errs []error
	w, c, network := convertedMatch(t, new(0.0), &errs)
	e, err := w.Spawn(c.World().Local(), ConvertedChannel.With(Converted{}))
	must(t, err)
	network.Advance(time.Second)
	own, _ := c.World().Find(e.ID())
	*ConvertedChannel.Get(own) = Converted{Height: foreign.FixedOf(13), Gold: big.NewInt(7)}
	network.Advance(time.Second)
	expectField(t, errors.Join(errs...), "Height")
	if gold := ConvertedChannel.Get(e).Gold; gold != nil || c.State() != client.Connected {
		t.Errorf("the server has %v, and the client is %v", gold, c.State())
	}
}
