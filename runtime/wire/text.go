package wire

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// TextForm holds the generated functions for a command's pipe-delimited text.
type TextForm[T any] struct {
	// Fields is the number of fields in a line.
	Fields int
	// Append writes each field of v, followed by a pipe.
	Append func(buf []byte, v *T) []byte
	// Parse reads each field from t into v, and records any failure in p.
	Parse func(p *Packer, t *TextReader, v *T)
}

// AppendText appends v as one line, with no line end.
func (f *TextForm[T]) AppendText(buf []byte, v *T) []byte {
	if f.Fields == 0 {
		return buf
	}
	buf = f.Append(buf, v)
	return buf[:len(buf)-1]
}

// ParseText reads a line into v. After an error v is unchanged.
func (f *TextForm[T]) ParseText(v *T, line []byte) error {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	fields := 0
	if len(line) > 0 || f.Fields == 1 {
		fields = bytes.Count(line, []byte("|")) + 1
	}
	if fields != f.Fields {
		return fmt.Errorf("%w: the line has %d fields and must have %d", ErrMalformed, fields, f.Fields)
	}
	var p Packer
	staged := *v
	f.Parse(&p, &TextReader{rest: line, errors: &p}, &staged)
	if p.Err() != nil {
		return p.Err()
	}
	*v = staged
	return nil
}

// AppendBool appends "True" or "False", which is how .NET spells a boolean, followed by a pipe.
func AppendBool[T ~bool](buf []byte, v T) []byte {
	if v {
		return append(buf, "True|"...)
	}
	return append(buf, "False|"...)
}

// AppendInt appends an integer field in decimal.
func AppendInt[T Integer](buf []byte, v T) []byte {
	if v < 0 {
		return append(strconv.AppendInt(buf, int64(v), 10), '|')
	}
	return append(strconv.AppendUint(buf, uint64(v), 10), '|')
}

// AppendWord appends the value of a string enum, followed by a pipe.
func AppendWord[T ~string](buf []byte, v T) []byte { return append(append(buf, v...), '|') }

// AppendFloat appends a field as .NET writes it: the fewest digits that parse to the same value, with
// an exponent if the value is very large or very small. bits is 32 or 64.
func AppendFloat[T Float](buf []byte, v T, bits int) []byte {
	x := float64(v)
	format := byte('f')
	large := T(1e9)
	if bits == 64 {
		large = 1e17
	}
	switch size := max(v, -v); {
	case math.IsNaN(x):
		return append(buf, "NaN|"...)
	case math.IsInf(x, 1):
		return append(buf, "Infinity|"...)
	case math.IsInf(x, -1):
		return append(buf, "-Infinity|"...)
	case size >= large || size != 0 && size < 1e-4:
		format = 'E'
	}
	return append(strconv.AppendFloat(buf, x, format, -1, bits), '|')
}

// TextReader reads the fields of a line in turn. The line is known to have the right number of fields.
type TextReader struct {
	// rest is the part of the line after the current field.
	rest []byte
	// number is the position of the current field, from 1.
	number int
	// text is the current field, without the space around it.
	text string
	// errors records the first field that could not be parsed.
	errors *Packer
}

func (t *TextReader) next() string {
	var field []byte
	field, t.rest, _ = bytes.Cut(t.rest, []byte("|"))
	t.number++
	t.text = string(bytes.TrimSpace(field))
	return t.text
}

// refuse records that the current field is not valid. want describes what the field should have been.
func (t *TextReader) refuse(field string, cause error, want string) {
	if t.errors.Err() != nil {
		return
	}
	if strings.Contains(t.text, ",") {
		want += ", written with no comma; the decimal separator is a point"
	}
	t.errors.Refuse(field, fmt.Errorf("%w: field %d is %.40q and must be %s", cause, t.number, t.text, want))
}

// ParseBool reads True or False in any letter case, or 1 or 0.
func ParseBool[T ~bool](t *TextReader, v *T, field string) {
	text := t.next()
	switch {
	case text == "1" || len(text) == 4 && strings.EqualFold(text, "true"):
		*v = true
	case text == "0" || len(text) == 5 && strings.EqualFold(text, "false"):
		*v = false
	default:
		t.refuse(field, ErrMalformed, "True or False")
	}
}

// ParseWord reads the line's next field into v, which is a string enum.
func ParseWord[T ~string](t *TextReader, v *T, _ string) { *v = T(t.next()) }

// ParseInt reads a whole number in decimal that fits v.
func ParseInt[T Integer](t *TextReader, v *T, field string) {
	digits, negative := cutSign(t.next())
	size, err := strconv.ParseUint(digits, 10, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		t.refuse(field, ErrMalformed, "a whole number")
		return
	}
	negative = negative && size != 0
	if negative {
		size = -size
	}
	*v = T(size)
	fitsType := uint64(*v) == size && (*v < 0) == negative
	if err != nil || !fitsType {
		t.refuse(field, ErrRange, "a number that its type can hold")
	}
}

func cutSign(text string) (rest string, negative bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// ParseFloat reads the line's next field into v. It accepts the spellings that .NET and Mono use for a float.
func ParseFloat[T Float](t *TextReader, v *T, bits int, field string) {
	text := t.next()
	unsigned, _ := cutSign(text)
	// The spelling is checked here because strconv would also accept "1_0", "0x1p-2" and "Inf".
	grammatical := strings.Trim(text, "0123456789+-.eE") == "" ||
		strings.EqualFold(unsigned, "Infinity") || strings.EqualFold(text, "NaN")
	x, err := strconv.ParseFloat(text, bits)
	switch {
	case grammatical && errors.Is(err, strconv.ErrRange):
		t.refuse(field, ErrRange, "a number that its type can hold")
	case !grammatical || err != nil:
		t.refuse(field, ErrMalformed, "a decimal number")
	}
	*v = T(x)
}
