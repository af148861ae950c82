package core

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Package is one Go package's part of a protocol. It is immutable.
type Package struct {
	// Identity is what the handshake compares.
	Identity protocol.Package
	Channels []*entity.Channel
	Methods  rpc.Group
}

// Protocol is all the packages of a game. It is immutable, and is the underlying type of world.Protocol.
type Protocol struct {
	// packages is in an order that does not depend on how the protocol was composed.
	packages []*Package
}

// NewProtocol returns the protocol of some packages. A package that is given twice counts once.
func NewProtocol(packages ...*Package) *Protocol {
	p := &Protocol{}
	for _, pkg := range packages {
		if !slices.Contains(p.packages, pkg) {
			p.packages = append(p.packages, pkg)
		}
	}
	slices.SortFunc(p.packages, func(a, b *Package) int {
		return cmp.Or(
			cmp.Compare(a.Identity.Name, b.Identity.Name),
			cmp.Compare(a.Identity.Hashes[0], b.Identity.Hashes[0]),
		)
	})
	return p
}

// Packages returns the protocol's packages.
func (p *Protocol) Packages() []*Package { return p.packages }

// Identities returns the identity of each of the protocol's packages.
func (p *Protocol) Identities() []protocol.Package {
	var identities []protocol.Package
	for _, pkg := range p.packages {
		identities = append(identities, pkg.Identity)
	}
	return identities
}

// MinorOf returns the minor version of the package that one of the protocol's channels is in.
func (p *Protocol) MinorOf(ch *entity.Channel) int {
	at := slices.IndexFunc(p.packages, func(pkg *Package) bool { return slices.Contains(pkg.Channels, ch) })
	return p.packages[at].Identity.Version().Minor
}

// numberChannels returns every channel in order of name. A channel's place in that order is its number.
func (p *Protocol) numberChannels() ([]*entity.Channel, error) {
	if p == nil {
		return nil, errors.New("the protocol is nil; pass the generated Protocol variable")
	}
	var channels []*entity.Channel
	declaredIn := map[string]*Package{}
	for _, pkg := range p.packages {
		for _, ch := range pkg.Channels {
			if other := declaredIn[ch.Name]; other != nil {
				return nil, fmt.Errorf("packages %s and %s both have a channel named %q; give one another name=",
					other.Identity.Name, pkg.Identity.Name, ch.Name)
			}
			declaredIn[ch.Name] = pkg
			channels = append(channels, ch)
		}
	}
	slices.SortFunc(channels, func(a, b *entity.Channel) int { return cmp.Compare(a.Name, b.Name) })
	return channels, nil
}

func (p *Protocol) methodGroups() []*rpc.Group {
	var groups []*rpc.Group
	for _, pkg := range p.packages {
		groups = append(groups, &pkg.Methods)
	}
	return groups
}

// TermsFor returns how another build numbers this world's channels and methods, and which fields it has. The slice
// minors holds that build's minor version of each package. The caller must set the result's Version.
func (w *World) TermsFor(minors []int) message.Terms {
	terms := message.Terms{Channels: &message.IDMap{}, Methods: &message.IDMap{}, UpToDate: true}
	terms.Methods.Add(0, 0) // every build has the request for ownership
	minorOf := map[*entity.Channel]int{}
	for i, pkg := range w.Protocol.packages {
		for _, ch := range pkg.Channels {
			minorOf[ch] = minors[i]
		}
		for _, method := range pkg.Methods.Methods {
			terms.Methods.Add(method.Since, minors[i])
		}
		if minors[i] != pkg.Identity.Version().Minor {
			terms.UpToDate = false
		}
	}
	for _, table := range w.Entities.Tables {
		terms.Channels.Add(table.Channel.Policy.Since, minorOf[table.Channel])
	}
	return terms
}

// IsTimed reports whether a build has any command or reconcile channel, so that its clients keep a tick clock.
// A nil map stands for this build.
func (w *World) IsTimed(channels *message.IDMap) bool {
	return slices.ContainsFunc(w.Entities.Tables, func(t *entity.Table) bool {
		return (t.Channel.Command != nil || t.Channel.Reconciled()) && channels.Knows(t.Number)
	})
}
