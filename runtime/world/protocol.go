package world

import (
	"github.com/netgen-go/netgen/runtime/internal/exchange"
	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Protocol is the channels and RPCs of a game. The generator declares one for each package.
type Protocol store.Protocol

// Member is a channel or an RPC.
type Member interface {
	join(pkg *store.Package)
}

// NewProtocol is for generated code.
func NewProtocol(identity protocol.Package, members ...Member) *Protocol {
	pkg := &store.Package{Package: identity, RPCs: exchange.Group{Name: identity.Name}}
	for _, member := range members {
		member.join(pkg)
	}
	return (*Protocol)(store.NewProtocol(pkg))
}

// Compose returns the protocol of several packages. Their order does not matter.
func Compose(protocols ...*Protocol) *Protocol {
	var packages []*store.Package
	for _, p := range protocols {
		packages = append(packages, store.Packages((*store.Protocol)(p))...)
	}
	return (*Protocol)(store.NewProtocol(packages...))
}
