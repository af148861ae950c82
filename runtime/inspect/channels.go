package inspect

import (
	"strings"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/world"
)

// Values are printed on the world's goroutine, between two ticks. These limits keep that pause short.
const (
	// maxValuesPerPage is the most entities on one page of a channel's values.
	maxValuesPerPage = 100
	// maxValueBytes is the length at which the text of one value is cut off.
	maxValueBytes = 2000
	// maxPageBytes ends a page early once this much text has been printed, including text that was cut off.
	maxPageBytes = 256 << 10
)

// channel is one row of the page's table of channels.
type channel struct {
	Name string `json:"name"`
	// Policy holds the options of the channel's directive, or the single word "command".
	Policy []string `json:"policy"`
	// Owners counts, for each owner, the entities that have this channel.
	Owners map[world.Peer]int `json:"owners"`
	// Values holds one page of the channel's values. It is nil unless the user has opened this channel.
	Values []value `json:"values"`
}

// value is one entity's value of a channel, printed as JSON text.
type value struct {
	Entity world.ID   `json:"entity,string"`
	Owner  world.Peer `json:"owner,string"`
	Parent world.ID   `json:"parent,string,omitzero"`
	Text   string     `json:"text"`
}

// valuesQuery selects the page of channel values that a request asks for.
type valuesQuery struct {
	// channel names the channel that the user has opened. It is empty if no channel is open.
	channel string
	// skip is how many of the channel's entities are on earlier pages.
	skip int
}

// channelOf describes a channel, and includes its values if the query selects that channel.
func channelOf(w hooks.World, ch hooks.Channel, query valuesQuery) channel {
	c := channel{Name: ch.Name, Policy: policyOf(ch), Owners: map[world.Peer]int{}}
	for v := range w.Values(ch.Number) {
		if !v.Leaving {
			c.Owners[v.Owner]++
		}
	}
	if ch.Name == query.channel && !ch.IsCommand {
		c.Values = valuesOf(w, ch, query.skip)
	}
	return c
}

// policyOf lists a channel's options as they are spelled in a //net:channel directive.
func policyOf(ch hooks.Channel) []string {
	if ch.IsCommand {
		return []string{"command"}
	}
	p := ch.Policy
	words := []string{
		"ownership=" + p.Ownership.String(),
		"prediction=" + p.Prediction.String(),
		"priority=" + p.Priority.String(),
	}
	if p.Interval != 0 {
		words = append(words, "interval="+p.Interval.String())
	}
	if p.Reliable {
		words = append(words, "reliable")
	}
	if p.Filtered {
		words = append(words, "filtered")
	}
	if p.Relative {
		words = append(words, "relative")
	}
	return words
}

// valuesOf prints one page of a channel's values, after skipping the first skip entities. Values appear as they are
// sent: quantised, and without local fields.
func valuesOf(w hooks.World, ch hooks.Channel, skip int) (values []value) {
	printer := layout.NewPrinter(layout.Generated(ch.ValueShape.Fields))
	printed := 0
	for v := range w.Values(ch.Number) {
		if len(values) == maxValuesPerPage || printed > maxPageBytes {
			break
		}
		if v.Leaving {
			continue
		}
		if skip > 0 {
			skip--
			continue
		}

		raw, err := printer.Append(nil, v.State)
		text := string(raw[:min(len(raw), maxValueBytes)])
		printed += len(raw)
		if err != nil {
			text = err.Error()
		} else if len(raw) > maxValueBytes {
			text = strings.ToValidUTF8(text, "") + "…"
		}
		values = append(values, value{Entity: v.Entity, Owner: v.Owner, Parent: v.Parent, Text: text})
	}
	return values
}
