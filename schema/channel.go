package schema

import (
	"go/token"
	"strings"
	"time"
	"unicode"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// parseChannel interprets the arguments of //net:channel. The struct must be laid out already.
func (c *checker) parseChannel(s *Struct, d *directive) *Channel {
	pos := d.comment.Pos()
	ch := &Channel{Name: strings.ToLower(s.Name), Policy: protocol.Policy{
		Ownership:  protocol.Ownership(d.choice("ownership")),
		Prediction: protocol.Prediction(d.choice("prediction")),
		Priority:   protocol.Priority(d.choice("priority")),
		Reliable:   d.has("reliable"),
		Filtered:   d.has("filtered"),
		Relative:   d.has("relative"),
	}}
	if name, ok := d.args["name"]; ok {
		ch.Name = strings.ToLower(name)
		if strings.ContainsFunc(name, forbiddenInChannelName) {
			c.report(pos, "name=%s: a channel's name has letters, digits, '.', '_' and '-' only, and no quotes", name)
		}
	}
	if text, ok := d.args["interval"]; ok {
		interval, err := time.ParseDuration(text)
		if err != nil || interval < 0 {
			c.report(pos, "interval=%s: write a duration with its unit, such as 250ms or 2s", text)
		}
		ch.Policy.Interval = interval
	}
	c.checkPrediction(s, ch.Policy, pos)
	// A field of variable size may not fit in a datagram.
	ch.Policy.Reliable = ch.Policy.Reliable || firstBlob(s.Root, "") != ""
	return ch
}

func forbiddenInChannelName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
}

// checkPrediction reports the options and fields that a predicted or interpolated channel cannot have.
func (c *checker) checkPrediction(s *Struct, policy protocol.Policy, pos token.Pos) {
	if policy.Prediction == protocol.PredictionNone {
		if policy.Relative {
			c.report(pos, "relative affects only how a channel is drawn between snapshots; "+
				"remove it, or add prediction=interpolate or prediction=reconcile")
		}
		return
	}
	if policy.Prediction == protocol.PredictionReconcile && policy.Ownership != protocol.OwnershipServer {
		c.report(pos, "prediction=reconcile needs ownership=server, since the server corrects it; "+
			"remove ownership=%s and send the player's input as a command, or write prediction=interpolate",
			policy.Ownership)
	}
	if policy.Reliable {
		c.report(pos, "prediction=%s needs datagrams, which never wait for a lost packet; "+
			"remove reliable, or write prediction=none", policy.Prediction)
	}
	shares := func(n *layout.Node) bool { return n.Conversion != nil && n.Conversion.SharesMemory }
	sharing, path := s.Root.Find("", shares)
	if sharing != nil && policy.Prediction == protocol.PredictionReconcile {
		c.report(pos, "prediction=reconcile keeps copies of %s.%s, and copies of a %s share their memory; "+
			"move it to a channel of its own, or store the converted form", s.Name, path, sharing.Conversion.GoType)
	}
	if path := firstBlob(s.Root, ""); path != "" {
		c.report(pos, "prediction=%s needs a fixed layout, but %s.%s varies in size and makes the channel reliable; "+
			"move it to a channel of its own, or make it an array, or a string or slice tagged inline",
			policy.Prediction, s.Name, path)
	}
}

// firstBlob returns the path of the first field of variable size in n, or "" if there is none.
func firstBlob(n *layout.Node, path string) string {
	switch {
	case n.IsBlob():
		return path
	case n.Kind == layout.Array && n.Len > 0:
		return firstBlob(n.Elem, path+"[]")
	}
	for _, field := range n.Fields {
		if found := firstBlob(field, layout.Child(path, field.Name)); found != "" {
			return found
		}
	}
	return ""
}

// checkChannelNames reports two channels with the same name, at whichever is declared later.
func (c *checker) checkChannelNames() {
	first := map[string]*annotated{}
	for _, s := range c.sortedStructs() {
		if s.Channel == nil {
			continue
		}
		other, taken := first[s.Channel.Name]
		if !taken {
			first[s.Channel.Name] = s
			continue
		}
		if other.Object.Pos() > s.Object.Pos() {
			s, other = other, s
		}
		c.report(s.directives["channel"].comment.Pos(),
			"%s and %s (%s) are both the channel %q, as letter case does not count; give one another name=",
			s.Name, other.Name, c.shortPosition(other.Object.Pos()), s.Channel.Name)
	}
}
