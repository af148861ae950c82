package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/exchange"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Channel describes a channel without its Go type. It is immutable.
type Channel struct {
	Name   string
	Policy protocol.Policy
	// Value is the shape of the Go type, and Shape that of its state, which may have more lanes.
	Value, Shape *wire.Shape
	// Command is set if the channel stands for a command being attached.
	Command *Command
	// newValues makes one world's storage for the channel's Go type.
	newValues func() values
}

// NewChannel describes the channel of a generated layout.
func NewChannel[T any](name string, policy protocol.Policy, layout *wire.Layout[T]) Channel {
	ch := Channel{Name: name, Policy: policy, Value: &layout.Shape, Shape: &layout.Shape, newValues: func() values {
		return &typedValues[T]{layout: layout}
	}}
	if ch.Writable() {
		ch.Shape = withStamp(ch.Value, policy.Ownership == protocol.OwnershipShared)
	}
	return ch
}

// Package is one Go package's part of a protocol. It is immutable.
type Package struct {
	protocol.Package
	Channels []*Channel
	RPCs     exchange.Group
}

// Protocol is the packages of a game. It is immutable.
type Protocol struct{ packages []*Package }

// NewProtocol returns the protocol of the packages, each counted once.
func NewProtocol(packages ...*Package) *Protocol {
	p := &Protocol{}
	for _, pkg := range packages {
		if !slices.Contains(p.packages, pkg) {
			p.packages = append(p.packages, pkg)
		}
	}
	slices.SortFunc(p.packages, func(a, b *Package) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Hashes[0], b.Hashes[0]))
	})
	return p
}

// Packages returns p's packages in an order that does not depend on how it was composed.
func Packages(p *Protocol) []*Package { return p.packages }

// Identities returns what the handshake compares of each of p's packages.
func Identities(p *Protocol) (identities []protocol.Package) {
	for _, pkg := range p.packages {
		identities = append(identities, pkg.Package)
	}
	return identities
}

// channels returns every channel in order of name, which gives each its number.
func (p *Protocol) channels() ([]*Channel, error) {
	if p == nil {
		return nil, errors.New("the protocol is nil; pass the generated Protocol variable")
	}
	var all []*Channel
	home := map[string]*Package{}
	for _, pkg := range p.packages {
		for _, ch := range pkg.Channels {
			if other := home[ch.Name]; other != nil {
				return nil, fmt.Errorf("packages %s and %s both have a channel named %q; give one another name=", other.Name, pkg.Name, ch.Name)
			}
			home[ch.Name], all = pkg, append(all, ch)
		}
	}
	slices.SortFunc(all, func(a, b *Channel) int { return cmp.Compare(a.Name, b.Name) })
	return all, nil
}

// Dialects returns how a client with these minor versions of the world's packages numbers its channels and methods.
func (w *World) Dialects(minors []int) (channels, methods *exchange.Dialect) {
	channels, methods = &exchange.Dialect{}, &exchange.Dialect{}
	minorOf := map[*Channel]int{}
	methods.Add(0, 0) // the request for ownership
	for i, pkg := range w.Protocol.packages {
		for _, ch := range pkg.Channels {
			minorOf[ch] = minors[i]
		}
		for _, method := range pkg.RPCs.Methods {
			methods.Add(method.Since, minors[i])
		}
	}
	for _, table := range w.Tables {
		channels.Add(table.Channel.Policy.Since, minorOf[table.Channel])
	}
	return channels, methods
}

// MinorOf returns the minor version of the package that one of the world's channels is in.
func (w *World) MinorOf(ch *Channel) int {
	packages := w.Protocol.packages
	return packages[slices.IndexFunc(packages, func(pkg *Package) bool { return slices.Contains(pkg.Channels, ch) })].Version().Minor
}
