package trace

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

const (
	// MaxTicks is the most ticks from a trace's first to its last: 58 hours at 20 Hz.
	MaxTicks = 1 << 22
	// MaxDistance is the largest coordinate in metres. Further from the origin, a float32 is not accurate to 2 mm.
	MaxDistance = 32768
)

// Error is a mistake at a place in a trace.
type Error struct {
	Line    int
	Column  int // the number of the field in the line, counted from 1
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

func errorAt(line, column int, format string, args ...any) error {
	return &Error{Line: line, Column: column, Message: fmt.Sprintf(format, args...)}
}

// Open reads the trace in a file.
func Open(path string) (*Trace, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	trace, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return trace, nil
}

// record is a row together with its place in the trace and in the file.
type record struct {
	Row
	tick int64
	// kind is 0 for a player.
	kind int64
	line int
}

// Read reads CSV, plain or gzipped, whose header names its columns. The columns tick and id are required.
// Any other column that is missing is read as 0, and an unknown column is ignored.
func Read(r io.Reader) (*Trace, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = separator(text)
	reader.FieldsPerRecord = -1 // record.parse checks the number of fields, and allows empty extra ones.
	reader.ReuseRecord = true

	var header []string
	var records []record
	for {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return assemble(records, slices.Index(header, "tick")+1)
		}
		if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		for i := range fields {
			fields[i] = strings.TrimSpace(fields[i])
		}
		isBlank := !slices.ContainsFunc(fields, func(field string) bool { return field != "" })
		switch {
		case isBlank:
		case header == nil:
			header, err = parseHeader(fields, line)
		default:
			records = append(records, record{line: line})
			err = records[len(records)-1].parse(header, fields)
		}
		if err != nil {
			return nil, err
		}
	}
}

// separator returns the character between the header's fields. Spreadsheets save with commas, semicolons or tabs.
func separator(text []byte) rune {
	if at := bytes.IndexAny(text, ",;\t"); at >= 0 {
		return rune(text[at])
	}
	return ','
}

// parseHeader returns the columns' names in lower case, without any empty names at the end.
func parseHeader(fields []string, line int) ([]string, error) {
	var header []string
	for i, field := range fields {
		name := strings.ToLower(field)
		if name != "" && slices.Contains(header, name) {
			return nil, errorAt(line, i+1, "the header has %q twice", name)
		}
		header = append(header, name)
	}
	for _, name := range []string{"tick", "id"} {
		if !slices.Contains(header, name) {
			const advice = "the first line must name the columns, such as tick,id,x,y,z"
			return nil, errorAt(line, 1, "the header has no %q column; %s", name, advice)
		}
	}
	for header[len(header)-1] == "" {
		header = header[:len(header)-1]
	}
	return header, nil
}

// parse fills in the record from one line's fields.
func (r *record) parse(header, fields []string) error {
	for len(fields) > len(header) && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	if len(fields) != len(header) {
		column := min(len(fields), len(header)) + 1
		return errorAt(r.line, column, "the row has %d fields and the header %d", len(fields), len(header))
	}
	for i, name := range header {
		if err := r.set(name, fields[i]); err != nil {
			return errorAt(r.line, i+1, "%s is %.40q: %v", name, fields[i], err)
		}
	}
	r.Player = r.kind == 0
	return nil
}

// set parses the field of one named column.
func (r *record) set(column, field string) (err error) {
	switch column {
	case "tick":
		r.tick, err = parseWhole(field)
	case "id":
		r.ID, err = parseWhole(field)
	case "kind":
		r.kind, err = parseWhole(field)
	case "flags":
		r.Flags, err = parseWhole(field)
	case "x", "y", "z":
		r.Pos[column[0]-'x'], err = parseNumber(field, MaxDistance)
	case "vx", "vy", "vz":
		r.Vel[column[1]-'x'], err = parseNumber(field, MaxDistance)
	case "qx", "qy", "qz", "qw":
		r.Rot[strings.IndexByte("xyzw", column[1])], err = parseNumber(field, 2)
	case "yaw":
		r.Yaw, err = parseNumber(field, 1e9)
	case "pitch":
		r.Pitch, err = parseNumber(field, 1e9)
	}
	return err
}

// assemble builds a trace by grouping records by tick. The parameter tickColumn is used only in error messages.
func assemble(records []record, tickColumn int) (*Trace, error) {
	if len(records) == 0 {
		return nil, errors.New("the trace has no rows")
	}
	slices.SortStableFunc(records, func(a, b record) int {
		return cmp.Or(cmp.Compare(a.tick, b.tick), cmp.Compare(a.ID, b.ID))
	})
	first, last := records[0], records[len(records)-1]
	if uint64(last.tick-first.tick) >= MaxTicks {
		return nil, errorAt(last.line, tickColumn,
			"tick %d is too far from tick %d: a trace spans at most %d", last.tick, first.tick, MaxTicks)
	}

	trace := &Trace{FirstTick: first.tick, Ticks: make([][]Row, last.tick-first.tick+1)}
	for i, r := range records {
		if i > 0 && r.tick == records[i-1].tick && r.ID == records[i-1].ID {
			return nil, errorAt(r.line, tickColumn,
				"tick %d already has a row for id %d, on line %d", r.tick, r.ID, records[i-1].line)
		}
		trace.Ticks[r.tick-first.tick] = append(trace.Ticks[r.tick-first.tick], r.Row)
	}
	return trace, nil
}
