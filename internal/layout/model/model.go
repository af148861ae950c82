// Package model holds the layout model: all that a code generator needs to know about the structs,
// channels, RPCs and commands of a package, as plain data with no Go syntax or Go types in it.
//
// Package schema builds the model, and package gen writes Go from it. [NewDocument] gives the same
// model to generators for other languages, as the JSON that docs/layout-model.md describes.
package model

import (
	"slices"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Package is the model of one Go package.
type Package struct {
	// Identity holds the name, the major version and the layout hashes that the handshake compares.
	Identity protocol.Package
	// Path is the import path.
	Path string
	// Fingerprint is a hash of the declarations. A generated file records it, so that a stale file can be found.
	Fingerprint string
	// Structs is sorted by name.
	Structs []*Struct
}

// HasProtocol reports whether the package declares a channel, an RPC or a command.
func (p *Package) HasProtocol() bool {
	return slices.ContainsFunc(p.Structs, func(s *Struct) bool {
		return s.Channel != nil || s.RPC != nil || s.Command != nil
	})
}

// CommandChannelName returns the name of the channel that an entity has while the command s is attached.
func (p *Package) CommandChannelName(s *Struct) string {
	return "command:" + p.Identity.Name + "." + s.Name
}

// Struct is a struct that has a codec.
type Struct struct {
	Name string
	// Root is the tree of the fields that are sent.
	Root *layout.Node
	// Plan places the fields in lanes and blobs, and gives the order of a delta.
	Plan *layout.Plan
	// Validated is true if values can come from a machine that is not trusted, and so must be checked.
	Validated bool

	// Channel is nil unless the struct is replicated on entities.
	Channel *Channel
	// RPC is nil unless the struct is a message or a request.
	RPC *RPC
	// Command is nil unless the struct is a player's input. A struct is never both an RPC and a command.
	Command *protocol.RPC
}

// Smoothed reports whether the struct is a channel that is interpolated or reconciled.
func (s *Struct) Smoothed() bool {
	return s.Channel != nil && s.Channel.Policy.Prediction != protocol.PredictionNone
}

// Channel says how a struct is replicated.
type Channel struct {
	// Name is the channel's name in the protocol, in lower case.
	Name   string
	Policy protocol.Policy
}

// RPC says how a struct is sent as a message or a request.
type RPC struct {
	Kind   RPCKind
	Policy protocol.RPC
	// Reply is the name of the struct that answers a request or a stream. It is empty for a message.
	Reply string
}

// RPCKind says how many replies an RPC has.
type RPCKind string

// The kinds of RPC.
const (
	Message RPCKind = "message" // no reply
	Request RPCKind = "request" // one reply
	Stream  RPCKind = "stream"  // any number of replies
)
