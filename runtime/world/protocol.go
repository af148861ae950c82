package world

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Protocol is the channels and RPCs of a game. The generator declares one for each package.
type Protocol core.Protocol

// Member is a channel, a command or an RPC.
type Member interface {
	// join adds the member to its package.
	join(pkg *core.Package)
}

// NewProtocol is for generated code.
func NewProtocol(identity protocol.Package, members ...Member) *Protocol {
	pkg := &core.Package{Identity: identity, Methods: rpc.Group{Name: identity.Name}}
	for _, member := range members {
		member.join(pkg)
	}
	return (*Protocol)(core.NewProtocol(pkg))
}

// Compose returns the protocol of several packages. Their order does not matter.
// If any of them is nil, the result is nil, which a server or a client then refuses.
func Compose(protocols ...*Protocol) *Protocol {
	if slices.Contains(protocols, nil) {
		return nil
	}
	var packages []*core.Package
	for _, p := range protocols {
		packages = append(packages, (*core.Protocol)(p).Packages()...)
	}
	return (*Protocol)(core.NewProtocol(packages...))
}
