package schema

import (
	"fmt"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// checkSizes warns of each struct that is too large for the way in which it is sent. These are warnings
// and not mistakes, because the struct's codec and the rest of the package still work.
func (c *checker) checkSizes() {
	for _, s := range c.sortedStructs() {
		if s.Channel != nil {
			c.checkChannelSize(s)
		}
		if s.RPC != nil {
			c.checkRPCSize(s)
		}
	}
}

func (c *checker) checkChannelSize(s *annotated) {
	d := s.directives["channel"]
	policy := s.Channel.Policy
	if policy.OnStream() {
		if policy.Ownership == protocol.OwnershipOwner || policy.Ownership == protocol.OwnershipShared {
			c.checkFilledSize(d, s.Struct, protocol.MaxPayload, policy.Since, "a client's write",
				"split it into smaller channels")
		}
		return
	}
	// The runtime asks for room for the worst case, and for one bit that says whether the channel has changed.
	size := wholeBytes(1 + layout.NewPlan(s.Root).MaxBits())
	if size <= protocol.MaxEntityBytes {
		return
	}
	advice := "mark the channel reliable, or make it smaller"
	if s.Smoothed() {
		advice = "move what needs no prediction to a reliable channel"
	}
	c.warn(d, "%s can never be put on an entity: a change could take %d bytes, and a datagram has room for %d; %s",
		s.Name, size, protocol.MaxEntityBytes, advice)
}

func (c *checker) checkRPCSize(s *annotated) {
	d := s.directives["rpc"]
	rpc := s.RPC
	switch {
	case rpc.Command:
		size := wholeBytes(layout.NewPlan(s.Root).MaxBits())
		if size > protocol.MaxUnreliable {
			c.warn(d, "%s can never be attached to an entity: it could take %d bytes, "+
				"and a datagram has room for a command of %d; "+
				"make it smaller, or send the bulk in a reliable RPC", s.Name, size, protocol.MaxUnreliable)
		}
	case rpc.Unreliable:
		c.checkFilledSize(d, s.Struct, protocol.MaxUnreliable, rpc.Since, "an unreliable RPC, which is one datagram,",
			"remove unreliable, or make it smaller")
	default:
		c.checkFilledSize(d, s.Struct, protocol.MaxPayload, rpc.Since, "a reliable RPC", "send it in parts")
	}
	if rpc.Reply != nil {
		c.checkFilledSize(d, rpc.Reply, protocol.MaxPayload, rpc.Since, "a reply", "send it in parts, as a stream")
	}
}

// checkFilledSize warns of a struct that would exceed limit bytes if none of its fields were zero. It is for
// structs whose real size is checked at each send. The parameter "what" is the kind of message, for use in the
// warning.
//
// Zero fields cost almost nothing, so a game may have been released with a large but sparse struct. The
// lock then forbids making the struct smaller, so there is no warning.
func (c *checker) checkFilledSize(d *directive, s *Struct, limit, since int, what, advice string) {
	for _, field := range s.Root.Fields {
		since = max(since, field.Minor)
	}
	released := c.pkg.Locked.Major > 0 && since <= c.pkg.Locked.Minor
	size := wholeBytes(filledBits(s.Root))
	if size > limit && !released {
		c.warn(d, "%s cannot be sent with all of its fields in use: it would take about %d bytes or more, "+
			"and %s has room for %d; %s",
			s.Name, size, what, limit, advice)
	}
}

// filledBits returns a low estimate of the size of a value in which no field is zero. It leaves out
// fields of variable size, and assumes that integers and floats with a step are small.
func filledBits(n *layout.Node) int {
	const smallNumberBits = 8
	switch {
	case n.IsBlob():
		return 0
	case n.Kind == layout.Array:
		return n.Len * filledBits(n.Elem)
	case n.Kind == layout.Struct:
		total := 0
		for _, field := range n.Fields {
			total += filledBits(field)
		}
		return total
	case n.Kind == layout.Quat || n.Kind == layout.Float:
		return n.MinBits()
	default:
		return min(n.LaneBits(), smallNumberBits)
	}
}

func wholeBytes(bits int) int { return (bits + 7) / 8 }

func (c *checker) warn(d *directive, format string, args ...any) {
	c.pkg.Warnings = append(c.pkg.Warnings, Problem{Pos: d.comment.Pos(), Message: fmt.Sprintf(format, args...)})
}
