package schema

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/protocol/layout"
)

// Rows describes every lane and blob of the struct.
func (s *Struct) Rows() []layout.Row {
	var rows []layout.Row
	for _, field := range s.Root.Fields {
		rows = append(rows, field.Rows(field.Name)...)
	}
	return rows
}

// Identity returns what the handshake compares.
func (p *Package) Identity() protocol.Package {
	var parts []string
	for _, s := range p.Structs {
		if ch := s.Channel; ch != nil {
			parts = append(parts, fmt.Sprintln("channel", ch.Name, ch.Policy.Ownership, ch.Policy.Prediction, ch.Policy.Reliable, s.Rows()))
		}
		if rpc := s.RPC; rpc != nil {
			var reply []layout.Row
			if rpc.Reply != nil {
				reply = rpc.Reply.Rows()
			}
			described := rpc.describe()
			parts = append(parts, fmt.Sprintln("rpc", s.Name, described.Kind, described.To, described.Unreliable, s.Rows(), reply))
		}
	}
	slices.Sort(parts)
	sum := sha256.Sum256([]byte(strings.Join(parts, "")))
	return protocol.Package{Name: p.Types.Name(), Hashes: []uint64{binary.BigEndian.Uint64(sum[:])}}
}
