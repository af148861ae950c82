// Package schema reads the directives and tags of a Go package, checks them, and describes what the
// package sends over the network. The generator and the analyzers both use it, so they cannot disagree.
// It writes no files.
//
// It is for netgen's own tools. Other tools should read the output of `netgen describe --json`.
package schema

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Module is the import path of netgen itself.
const Module = "github.com/netgen-go/netgen"

// GeneratedFile is the name of the file that netgen writes in a package.
const GeneratedFile = "net_gen.go"

// Source is a parsed and type-checked package.
type Source struct {
	Fset  *token.FileSet
	Files []*ast.File
	Types *types.Package
	// TypeErrors holds the type checker's errors. They are used only to explain why a field of an
	// annotated struct has an invalid type.
	TypeErrors []types.Error
	// Excluded lists the package's files that only other builds include. They are parsed but not type-checked.
	Excluded []*ast.File
	// ImportedFiles returns the syntax of a package that this one depends on, for the comments of its types.
	// It may be nil.
	ImportedFiles func(path string) []*ast.File
}

// Package holds what one Go package declares for netgen.
type Package struct {
	Types *types.Package
	// Structs is sorted by name, so that moving a declaration changes nothing on the wire.
	Structs []*Struct

	// Locked is the version in the lock file, or zero if there is no lock.
	Locked protocol.Version
	// Version is equal to Locked, or is the next minor version if something has been added since the lock.
	Version protocol.Version

	// Constrained lists the files that build constraints leave out of some builds.
	Constrained []*ast.File
	// ExcludedStructs lists, in order, the names of the structs that only other builds send.
	ExcludedStructs []string

	// Warnings has an entry for each struct that gets a codec but is too large to be sent.
	Warnings []Problem

	// Layer is the argument of //net:layer, or empty if the package has no such directive.
	Layer string
	// Predicted lists the functions that have //net:predicted.
	Predicted []*ast.FuncDecl
	// Debts lists the package's //net:debt directives.
	Debts []Debt
	// Allowances lists the package's //net:allow directives.
	Allowances []Allowance
}

// Allowance is a //net:allow, which excuses one finding of the predicted analyzer.
type Allowance struct {
	Comment *ast.Comment
	Reason  string
}

// Debt is an import that //net:debt excuses.
type Debt struct {
	Import  *ast.ImportSpec
	Comment *ast.Comment
	Reason  string
}

// Struct is a struct type that has a directive, or that an RPC names as its reply.
type Struct struct {
	Name   string
	Object *types.TypeName
	// Root is the tree of the fields that are sent.
	Root *layout.Node
	// Channel is nil unless the struct has //net:channel.
	Channel *Channel
	// RPC is nil unless the struct has //net:rpc.
	RPC *RPC
	// IsMessage is true if the struct is sent as an RPC, a command or a reply.
	IsMessage bool
	// Reached lists the named types whose declarations decide the layout. The struct's own type is first.
	Reached []types.Type
	// Inlines lists the strings and slices that are stored in lanes.
	Inlines []Inline
}

// Channel holds the arguments of //net:channel.
type Channel struct {
	// Name is the channel's name in the protocol, in lower case.
	Name   string
	Policy protocol.Policy
}

// RPC holds the arguments of //net:rpc.
type RPC struct {
	// Command is true for a player's input, which is sent every tick.
	Command bool
	// Relay is true for a command that the server passes on to the other players who predict its entity.
	Relay bool
	// ToClients is true if clients handle the RPC, and false if the server does.
	ToClients bool
	// Unreliable is true if the RPC is sent once, in a datagram.
	Unreliable bool
	// Rate is the most calls a second, or 0 if the RPC has no limit of its own.
	Rate int
	// Reply is the struct that answers a request. It is nil for a plain message.
	Reply *Struct
	// Since is the minor version that added the RPC.
	Since int
	// Streams is true if a request may have any number of replies.
	Streams bool
}

// HasProtocol reports whether the package declares a channel or an RPC.
func (p *Package) HasProtocol() bool {
	return slices.ContainsFunc(p.Structs, func(s *Struct) bool { return s.Channel != nil || s.RPC != nil })
}

// Validated reports whether values of s can come from a machine that is not trusted.
func (s *Struct) Validated() bool {
	if s.Channel == nil || s.IsMessage {
		return s.IsMessage
	}
	return s.Channel.Policy.Ownership == protocol.OwnershipOwner ||
		s.Channel.Policy.Ownership == protocol.OwnershipShared
}

// Smoothed reports whether s is a channel that is interpolated or reconciled.
func (s *Struct) Smoothed() bool {
	return s.Channel != nil && s.Channel.Policy.Prediction != protocol.PredictionNone
}

// Descriptors returns the names of the variables that are generated for users of s, such as HeroCodec.
func (s *Struct) Descriptors() []string {
	names := []string{s.Name + "Codec"}
	if s.Channel != nil {
		names = append(names, s.Name+"Channel")
	}
	switch {
	case s.RPC == nil:
	case s.RPC.Command:
		names = append(names, s.Name+"Command")
	default:
		names = append(names, s.Name+"RPC")
	}
	return names
}
