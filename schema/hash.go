package schema

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Rows describes the struct's wire form, with one row for each leaf field. An array's elements are described once.
// A slice or a map has a row of its own, followed by rows for its keys and elements.
func (s *Struct) Rows() []layout.Row { return s.Root.FieldRows() }

// Identity returns the package's name, major version and layout hashes, which the handshake compares.
func (p *Package) Identity() protocol.Package {
	identity := protocol.Package{Name: p.Types.Name(), Major: p.Version.Major}
	for minor := range p.Version.Minor + 1 {
		identity.Hashes = append(identity.Hashes, p.hashAt(minor))
	}
	return identity
}

// hashAt returns the layout hash that a build of the given minor version has. The hash leaves out
// whatever has no effect on the wire, such as priorities and the Go names of channels.
func (p *Package) hashAt(minor int) uint64 {
	lanes := func(s *Struct) []lockedLine {
		return slices.DeleteFunc(s.lanes(), func(l lockedLine) bool { return l.minor > minor })
	}
	var parts []string
	for _, s := range p.Structs {
		if ch := s.Channel; ch != nil && ch.Policy.Since <= minor {
			parts = append(parts, fmt.Sprintln("channel", ch.lockText(), lanes(s)))
		}
		if rpc := s.RPC; rpc != nil && rpc.Since <= minor {
			var reply []lockedLine
			if rpc.Reply != nil {
				reply = lanes(rpc.Reply)
			}
			parts = append(parts, fmt.Sprintln("rpc", s.Name, rpc.lockText(), lanes(s), reply))
		}
	}
	slices.Sort(parts)
	sum := sha256.Sum256([]byte(strings.Join(parts, "")))
	return binary.BigEndian.Uint64(sum[:])
}

// FingerprintPrefix starts the comment in which a generated file records its [Package.Fingerprint].
const FingerprintPrefix = "// Declarations: "

// Fingerprint returns a hash of everything in the package that its generated code depends on.
func (p *Package) Fingerprint() string {
	sum := sha256.New()
	fmt.Fprintln(sum, p.Types.Name(), p.Version)
	for _, s := range p.Structs {
		// Only a float that is not finite could fail, and a node has none.
		tree, _ := json.Marshal(s.Root)
		fmt.Fprintln(sum, s.Name, s.Channel.fingerprintText(), string(tree))
		if s.RPC != nil {
			fmt.Fprintln(sum, s.RPC.lockText(), s.RPC.Rate, s.RPC.Since)
		}
		writeGoFacts(sum, s.Root)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// fingerprintText returns the channel's part of a fingerprint. Its form must stay the same for a channel that uses no
// newer argument, or vet would call the code of an earlier generator stale.
func (c *Channel) fingerprintText() string {
	if c == nil {
		return "<nil>"
	}
	p := c.Policy
	text := fmt.Sprintf("&{%s {%v %v %v %v %v %v %v}}",
		c.Name, p.Ownership, p.Prediction, p.Priority, p.Interval, p.Reliable, p.Filtered, p.Since)
	if p.Relative {
		text += " relative"
	}
	return text
}

// writeGoFacts writes which members of unions are pointers, and which functions convert. Generated code depends on
// both, but a layout's JSON has neither.
func writeGoFacts(w io.Writer, n *layout.Node) {
	if n == nil {
		return
	}
	if n.ByPointer {
		fmt.Fprintln(w, "by pointer", n.Name)
	}
	for c := n.Conversion; c != nil; c = c.Next {
		fmt.Fprintln(w, "converted", n.Name, c.GoType, c.To, c.Back, c.Inlined != nil && c.Inlined.Nonzero)
	}
	for _, part := range append([]*layout.Node{n.Key, n.Elem}, n.Fields...) {
		writeGoFacts(w, part)
	}
}
