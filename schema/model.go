package schema

import (
	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/internal/layout/model"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Model returns the package's layout model, which is what code generators read. The package must
// have passed [Check] with no problems.
func (p *Package) Model() *model.Package {
	pkg := &model.Package{Identity: p.Identity(), Path: p.Types.Path(), Fingerprint: p.Fingerprint()}
	for _, s := range p.Structs {
		pkg.Structs = append(pkg.Structs, s.model())
	}
	return pkg
}

func (s *Struct) model() *model.Struct {
	out := &model.Struct{Name: s.Name, Root: s.Root, Plan: layout.NewPlan(s.Root), Validated: s.Validated()}
	if s.Channel != nil {
		out.Channel = &model.Channel{Name: s.Channel.Name, Policy: s.Channel.Policy}
	}
	if s.RPC == nil {
		return out
	}

	policy := protocol.RPC{
		Name:       s.Name,
		ToClients:  s.RPC.ToClients,
		Unreliable: s.RPC.Unreliable,
		Relay:      s.RPC.Relay,
		Rate:       s.RPC.Rate,
		Since:      s.RPC.Since,
	}
	switch {
	case s.RPC.Command:
		out.Command = &policy
	case s.RPC.Reply == nil:
		out.RPC = &model.RPC{Kind: model.Message, Policy: policy}
	case s.RPC.Streams:
		out.RPC = &model.RPC{Kind: model.Stream, Policy: policy, Reply: s.RPC.Reply.Name}
	default:
		out.RPC = &model.RPC{Kind: model.Request, Policy: policy, Reply: s.RPC.Reply.Name}
	}
	return out
}
