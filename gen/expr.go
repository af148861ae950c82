package gen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
)

// block is a list of statements, arguments or other pieces of code.
type block = []jen.Code

// operand is a Go expression that names part of a value, such as "v.Pos.X".
type operand string

func (o operand) code() *jen.Statement { return jen.Id(string(o)) }

// addr returns the address of the operand.
func (o operand) addr() *jen.Statement {
	if pointer, ok := strings.CutPrefix(string(o), "*"); ok {
		return jen.Id(pointer)
	}
	return jen.Op("&").Id(string(o))
}

// at returns the operand followed by a selector such as ".X", or by an array index such as "[2]".
func (o operand) at(selector string) operand {
	switch {
	case selector == "" || o[0] != '*':
		return o + operand(selector)
	case (o == "*v" || o == "*last") && selector != ".(type)":
		// Here the variable points to a struct or an array, which Go dereferences automatically.
		return o[1:] + operand(selector)
	default:
		return "(" + o + ")" + operand(selector)
	}
}

// index returns an element of a slice. Unlike an array, a slice cannot be indexed through a pointer.
func (o operand) index(i string) operand {
	if o[0] == '*' {
		o = "(" + o + ")"
	}
	return o + "[" + operand(i) + "]"
}

// num returns an untyped integer constant.
func num[T int | int64 | uint64](v T) *jen.Statement { return jen.Id(fmt.Sprint(v)) }

// float returns an untyped constant that converts to exactly x.
func float(x float64) *jen.Statement { return jen.Id(layout.FormatFloat(x)) }

func convert(typ string, x jen.Code) *jen.Statement { return jen.Id(typ).Call(x) }

// plus appends the addition of a constant to the expression x, and returns x. The constant is given in decimal.
func plus(x *jen.Statement, constant string) *jen.Statement {
	if constant == "0" {
		return x
	}
	if size, negative := strings.CutPrefix(constant, "-"); negative {
		return x.Op("-").Id(size)
	}
	return x.Op("+").Id(constant)
}

// minus appends the subtraction of a constant to the expression x, and returns x. The constant is given in decimal.
func minus(x *jen.Statement, constant string) *jen.Statement {
	if size, negative := strings.CutPrefix(constant, "-"); negative {
		return plus(x, size)
	}
	if constant == "0" {
		return x
	}
	return plus(x, "-"+constant)
}

func decimal(v int64) string { return strconv.FormatInt(v, 10) }

// word returns element i of the array of lanes that has the given name.
func word(lanes string, i int) *jen.Statement { return jen.Id(lanes + "[" + strconv.Itoa(i) + "]") }

func call(receiver, method string, args ...jen.Code) *jen.Statement {
	return jen.Id(receiver).Dot(method).Call(args...)
}

func define(name string, value jen.Code) *jen.Statement { return jen.Id(name).Op(":=").Add(value) }

// lanesOf converts a slice to a pointer to an array of n words, so that constant indexes need no bounds checks.
func lanesOf(slice jen.Code, n int) *jen.Statement {
	return jen.Parens(jen.Op("*").Index(num(n)).Uint32()).Call(slice)
}

// elementOf returns the expression name[stride*i+start:], which is the lanes or the blobs from element i of a
// long array onwards. start is the index at which the array begins, and stride is the size of one element.
func elementOf(name string, start, stride int) *jen.Statement {
	offset := jen.Id("i")
	if stride != 1 {
		offset = num(stride).Op("*").Id("i")
	}
	return jen.Id(name).Index(plus(offset, strconv.Itoa(start)), jen.Empty())
}

// lines returns a list that has one item on each line.
func lines(open, end string, items ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: open, Close: end, Separator: ",", Multi: true}, items...)
}

// keyed returns one field of a struct literal.
func keyed(name string, value jen.Code) *jen.Statement { return jen.Id(name).Op(":").Add(value) }
