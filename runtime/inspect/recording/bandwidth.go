package recording

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/wire"
)

const (
	// trafficSections is the number of breakdowns of one second's traffic that a traffic chunk holds: by channel, by
	// RPC and by field.
	trafficSections = 3
	// maxNameBytes is the longest name of a channel, an RPC or a field that is read from a traffic chunk.
	maxNameBytes = 1 << 16
)

// trafficEncoder encodes the bodies of traffic chunks. A name is spelled out the first time that it occurs in a file,
// and is referred to by number after that.
type trafficEncoder struct {
	// numbers holds the number that was assigned to each name when the name was first written in full. Numbers start at
	// 1, and 0 announces a new name.
	numbers map[string]int
}

// encode returns the chunk body for one second's traffic. [bandwidthReport.addSecond] decodes it.
func (t *trafficEncoder) encode(traffic status.Traffic) []byte {
	if t.numbers == nil {
		t.numbers = map[string]int{}
	}
	var w wire.Writer
	w.Count(traffic.Bytes)
	for _, bitsByName := range [trafficSections]map[string]uint64{traffic.Channels, traffic.RPCs, traffic.Fields} {
		w.Count(uint64(len(bitsByName)))
		for _, name := range slices.Sorted(maps.Keys(bitsByName)) {
			w.Count(uint64(t.numbers[name]))
			if t.numbers[name] == 0 {
				w.Text(name)
				t.numbers[name] = len(t.numbers) + 1
			}
			w.Count(bitsByName[name])
		}
	}
	return w.Bytes()
}

// usage is the bandwidth that one row of the report accounts for.
type usage struct {
	// totalBits is the sum over the whole recording.
	totalBits uint64
	// peakBits is the most in any one second.
	peakBits uint64
}

// plus returns the usage with one more second's bits added.
func (u usage) plus(bits uint64) usage {
	return usage{totalBits: u.totalBits + bits, peakBits: max(u.peakBits, bits)}
}

// bandwidthReport adds up the traffic chunks of a file.
type bandwidthReport struct {
	// all covers everything that the client received.
	all usage
	// names lists the names of channels, RPCs and fields, in the order in which the file spelled them out.
	names []string
	// sections holds the usage of channels, RPCs and fields, each keyed by an index into names. Keying by the name
	// itself would hash a name, which may be very long, every time that the file mentions it.
	sections [trafficSections]map[int]usage
}

// addSecond adds the body of one traffic chunk to the report.
func (b *bandwidthReport) addSecond(body []byte) error {
	r := wire.ReaderOn(body)
	b.all = b.all.plus(8 * r.Count())
	for _, section := range b.sections {
		for n := r.Count(); n > 0 && r.Err() == nil; n-- {
			number := r.Below(len(b.names) + 1)
			if number == 0 {
				b.names = append(b.names, message.Printable(r.Text(maxNameBytes, "name")))
				number = len(b.names)
			}
			section[number-1] = section[number-1].plus(r.Count())
		}
	}
	return r.Finish()
}

// table formats the report for a recording of the given duration. Each section lists its costliest row first.
func (b *bandwidthReport) table(duration time.Duration) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	row := func(name string, u usage) {
		totalBytes := (u.totalBits + 7) / 8
		meanBytes := float64(u.totalBits) / 8 / max(duration.Seconds(), 1)
		peakBytes := (u.peakBits + 7) / 8
		percent := 100 * float64(u.totalBits) / float64(max(b.all.totalBits, 1))
		fmt.Fprintf(table, "%d\t%.1f\t%d\t%.1f%%\t  %s\n", totalBytes, meanBytes, peakBytes, percent, name)
	}

	fmt.Fprint(table, "bytes\ta second\tat most\tshare\t\n")
	row("all that was received", b.all)
	for i, title := range [trafficSections]string{"channel ", "RPC ", "field "} {
		section := b.sections[i]
		largestFirst := func(x, y int) int {
			return cmp.Or(cmp.Compare(section[y].totalBits, section[x].totalBits), cmp.Compare(b.names[x], b.names[y]))
		}
		for _, index := range slices.SortedFunc(maps.Keys(section), largestFirst) {
			row(title+b.names[index], section[index])
		}
	}
	_ = table.Flush() // Writing to a strings.Builder cannot fail.
	return text.String()
}

// WriteBandwidth writes a table of the bytes that the client received, by channel, by RPC and by field.
func (f *File) WriteBandwidth(to io.Writer) error {
	if to == nil {
		return errors.New("report a recording's bandwidth: the writer is nil")
	}

	report := bandwidthReport{sections: [trafficSections]map[int]usage{{}, {}, {}}}
	chunks := newChunkReader(f.from, f.bodyStart, f.end)
	for {
		kind, body, err := chunks.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil && kind == trafficChunk {
			err = report.addSecond(body)
		}
		if err != nil {
			return fmt.Errorf("the recording's traffic: %w", err)
		}
	}

	title := fmt.Sprintf("%v of %s\n\n", f.duration.Round(10*time.Millisecond), message.Describe(f.header.Packages))
	const footnote = "\nWhat the channels and RPCs leave is headers, addresses and packets that came twice. " +
		"The fields divide those two again.\n"
	_, err := io.WriteString(to, title+report.table(f.duration)+footnote)
	return err
}
