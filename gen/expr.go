package gen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"
)

// block is a list of statements.
type block = []jen.Code

// operand is a Go expression that names part of a value, such as "v.Pos.X".
type operand string

func (o operand) code() *jen.Statement { return jen.Id(string(o)) }

func (o operand) addr() *jen.Statement {
	if pointer, ok := strings.CutPrefix(string(o), "*"); ok {
		return jen.Id(pointer)
	}
	return jen.Op("&").Id(string(o))
}

// at applies a selector or an index.
func (o operand) at(selector string) operand {
	switch {
	case selector == "" || o[0] != '*':
		return o + operand(selector)
	case o == "*v":
		// Only ever a pointer to a struct or an array when it is selected from.
		return "v" + operand(selector)
	default:
		return "(" + o + ")" + operand(selector)
	}
}

// index is for a slice, which unlike an array is not indexed through a pointer.
func (o operand) index(i string) operand {
	if o[0] == '*' {
		o = "(" + o + ")"
	}
	return o + "[" + operand(i) + "]"
}

// num is an untyped integer constant.
func num[T int | int64 | uint64](v T) *jen.Statement { return jen.Id(fmt.Sprint(v)) }

// float is an untyped constant that converts to exactly x.
func float(x float64) *jen.Statement {
	text := strconv.FormatFloat(x, 'f', -1, 64)
	if len(text) > 20 {
		text = strconv.FormatFloat(x, 'g', -1, 64)
	}
	return jen.Id(text)
}

func convert(typ string, x jen.Code) *jen.Statement { return jen.Id(typ).Call(x) }

// plus adds a constant, given in decimal.
func plus(x *jen.Statement, constant string) *jen.Statement {
	if constant == "0" {
		return x
	}
	if size, negative := strings.CutPrefix(constant, "-"); negative {
		return x.Op("-").Id(size)
	}
	return x.Op("+").Id(constant)
}

// minus subtracts a constant, given in decimal.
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

// word is one element of an array of lanes.
func word(lanes string, i int) *jen.Statement { return jen.Id(lanes + "[" + strconv.Itoa(i) + "]") }

func call(receiver, method string, args ...jen.Code) *jen.Statement {
	return jen.Id(receiver).Dot(method).Call(args...)
}

func define(name string, value jen.Code) *jen.Statement { return jen.Id(name).Op(":=").Add(value) }

// lanesOf views a slice as an array of n lanes, so that constant indexes need no checks.
func lanesOf(slice jen.Code, n int) *jen.Statement {
	return jen.Parens(jen.Op("*").Index(num(n)).Uint32()).Call(slice)
}

// elementOf is the part of a slice or array that starts at element i of a long array.
func elementOf(name string, start, stride int) *jen.Statement {
	offset := jen.Id("i")
	if stride != 1 {
		offset = num(stride).Op("*").Id("i")
	}
	return jen.Id(name).Index(plus(offset, strconv.Itoa(start)), jen.Empty())
}

// lines is a list with an item on each line.
func lines(open, end string, items ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: open, Close: end, Separator: ",", Multi: true}, items...)
}

func keyed(name string, value jen.Code) *jen.Statement { return jen.Id(name).Op(":").Add(value) }
