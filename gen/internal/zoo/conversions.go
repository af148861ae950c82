package zoo

import (
	"errors"
	"image/color"
	"math/big"

	"github.com/netgen-go/netgen/gen/internal/zoo/foreign"
)

// ErrUnlucky is how the conversions here refuse a value.
var ErrUnlucky = errors.New("13 is unlucky")

// A foreign.Fixed travels as a single lane.
//
//net:convert back=fixedFromWire
func fixedToWire(f foreign.Fixed) float64 { return f.Float() }

func fixedFromWire(x float64) (foreign.Fixed, error) {
	switch x {
	case 13:
		return foreign.Fixed{}, ErrUnlucky
	case 14:
		panic("14 is worse")
	}
	return foreign.FixedOf(x), nil
}

// Span is the form in which a foreign.Interval travels. It holds converted values itself.
type Span struct {
	Ends [2]foreign.Fixed `net:"step=0.25,min=-100,max=100"`
	Open bool
}

//net:convert back=intervalFromWire
func intervalToWire(i foreign.Interval) Span {
	from, to, open := i.Parts()
	return Span{Ends: [2]foreign.Fixed{from, to}, Open: open}
}

func intervalFromWire(s Span) (foreign.Interval, error) {
	return foreign.IntervalOf(s.Ends[0], s.Ends[1], s.Open), nil
}

// A *big.Int travels as a blob. The inverse refuses the zero string, and the function panics on a negative number.
//
//net:convert back=bigFromWire
func bigToWire(n *big.Int) string {
	if n == nil {
		return "none"
	}
	if n.Sign() < 0 {
		panic("a debt")
	}
	return n.String()
}

func bigFromWire(s string) (n *big.Int, err error) {
	n, isNumber := new(big.Int).SetString(s, 10)
	if s != "none" && (!isNumber || n.Sign() < 0) {
		return nil, errors.New("it is not an amount")
	}
	return n, nil
}

// A color.Color is an interface, and travels as four lanes.
//
//net:convert back=colourFromWire
func colourToWire(c color.Color) color.RGBA {
	if c == nil {
		return color.RGBA{}
	}
	return color.RGBAModel.Convert(c).(color.RGBA)
}

func colourFromWire(c color.RGBA) (color.Color, error) { return c, nil }

// Converted has converted values in every kind of place.
//
//net:channel ownership=owner
type Converted struct {
	Height  foreign.Fixed `net:"step=0.25,min=-100,max=100"`
	Reach   foreign.Interval
	Gold    *big.Int
	Robe    color.Color
	Stripes [9]color.Color
	Purses  [17]*big.Int
	Reaches []foreign.Interval
	Banks   map[string]*big.Int
	Secret  foreign.Interval `net:"owner"`
}

// Slider is predicted, and has only converted values.
//
//net:channel prediction=reconcile
type Slider struct {
	At    foreign.Fixed `net:"step=0.25,min=-100,max=100"`
	Range foreign.Interval
}

// Lamp is interpolated, and its one converted value is an interface.
//
//net:channel prediction=interpolate
type Lamp struct{ Colour color.Color }

// Nudge is a command.
//
//net:rpc command
type Nudge struct {
	By    foreign.Fixed `net:"step=0.25,min=-20,max=20"`
	Range foreign.Interval
}
