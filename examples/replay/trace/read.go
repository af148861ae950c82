package trace

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// MaxTicks is the most ticks from a trace's first to its last: 58 hours at 20 Hz.
	MaxTicks = 1 << 22
	// MaxDistance is how far from the origin, in metres, a float32 still holds 2 mm.
	MaxDistance = 32768
)

// Error is a mistake at a place in a trace.
type Error struct {
	Line, Column int // the column counts fields, from 1
	Message      string
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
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

// record is a row as it is in the file.
type record struct {
	Row
	tick, kind int64
	line       int
}

// Read reads CSV, plain or gzipped, whose header names its columns. It needs
// tick and id; any other column that is missing is 0, and one that is unknown is ignored.
func Read(r io.Reader) (*Trace, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator(text), -1, true
	var header []string
	var records []record
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return assemble(records, slices.Index(header, "tick")+1)
		}
		if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		switch {
		case !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }):
		case header == nil:
			header, err = parseHeader(cells, line)
		default:
			records = append(records, record{line: line})
			err = records[len(records)-1].parse(header, cells)
		}
		if err != nil {
			return nil, err
		}
	}
}

// separator returns the one that the header uses: spreadsheets also save with semicolons and tabs.
func separator(text []byte) rune {
	if at := bytes.IndexAny(text, ",;\t"); at >= 0 {
		return rune(text[at])
	}
	return ','
}

func parseHeader(cells []string, line int) ([]string, error) {
	var header []string
	for i, cell := range cells {
		name := strings.ToLower(cell)
		if name != "" && slices.Contains(header, name) {
			return nil, &Error{line, i + 1, fmt.Sprintf("the header has %q twice", name)}
		}
		header = append(header, name)
	}
	for _, name := range []string{"tick", "id"} {
		if !slices.Contains(header, name) {
			return nil, &Error{line, 1, fmt.Sprintf("the header has no %q column; the first line must name the columns, such as tick,id,x,y,z", name)}
		}
	}
	for header[len(header)-1] == "" {
		header = header[:len(header)-1]
	}
	return header, nil
}

func (r *record) parse(header, cells []string) error {
	for len(cells) > len(header) && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) != len(header) {
		return &Error{r.line, min(len(cells), len(header)) + 1, fmt.Sprintf("the row has %d fields and the header %d", len(cells), len(header))}
	}
	for i, name := range header {
		if err := r.set(name, cells[i]); err != nil {
			return &Error{r.line, i + 1, fmt.Sprintf("%s is %.40q: %v", name, cells[i], err)}
		}
	}
	r.Player = r.kind == 0
	return nil
}

func (r *record) set(column, cell string) (err error) {
	switch column {
	case "tick":
		r.tick, err = parseWhole(cell)
	case "id":
		r.ID, err = parseWhole(cell)
	case "kind":
		r.kind, err = parseWhole(cell)
	case "flags":
		r.Flags, err = parseWhole(cell)
	case "x", "y", "z":
		r.Pos[column[0]-'x'], err = parseNumber(cell, MaxDistance)
	case "vx", "vy", "vz":
		r.Vel[column[1]-'x'], err = parseNumber(cell, MaxDistance)
	case "qx", "qy", "qz", "qw":
		r.Rot[strings.IndexByte("xyzw", column[1])], err = parseNumber(cell, 2)
	case "yaw":
		r.Yaw, err = parseNumber(cell, 1e9)
	case "pitch":
		r.Pitch, err = parseNumber(cell, 1e9)
	}
	return err
}

// decimal leaves out what ParseFloat would also take: "1_0", "0x1p2", "Inf" and "NaN".
var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func parseNumber(cell string, limit float64) (float64, error) {
	if !decimal.MatchString(cell) {
		return 0, errors.New("not a number; write it with a decimal point, such as -1.25")
	}
	v, err := strconv.ParseFloat(cell, 64)
	if err != nil || math.Abs(v) > limit {
		return 0, fmt.Errorf("beyond ±%g", limit)
	}
	return v, nil
}

func parseWhole(cell string) (int64, error) {
	if v, err := strconv.ParseInt(cell, 10, 64); err == nil {
		return v, nil
	}
	// Spreadsheets write 3 as 3.0.
	if v, err := parseNumber(cell, 1<<53); err == nil && v == math.Trunc(v) {
		return int64(v), nil
	}
	return 0, errors.New("not a whole number of 64 bits")
}

func assemble(records []record, tickColumn int) (*Trace, error) {
	if len(records) == 0 {
		return nil, errors.New("the trace has no rows")
	}
	slices.SortStableFunc(records, func(a, b record) int { return cmp.Or(cmp.Compare(a.tick, b.tick), cmp.Compare(a.ID, b.ID)) })
	first, last := records[0], records[len(records)-1]
	if uint64(last.tick-first.tick) >= MaxTicks {
		return nil, &Error{last.line, tickColumn, fmt.Sprintf("tick %d is too far from tick %d: a trace spans at most %d", last.tick, first.tick, MaxTicks)}
	}
	trace := &Trace{FirstTick: first.tick, Ticks: make([][]Row, last.tick-first.tick+1)}
	for i, r := range records {
		if i > 0 && r.tick == records[i-1].tick && r.ID == records[i-1].ID {
			return nil, &Error{r.line, tickColumn, fmt.Sprintf("tick %d already has a row for id %d, on line %d", r.tick, r.ID, records[i-1].line)}
		}
		trace.Ticks[r.tick-first.tick] = append(trace.Ticks[r.tick-first.tick], r.Row)
	}
	return trace, nil
}
