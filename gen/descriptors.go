package gen

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout/model"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// declareProtocol declares a descriptor for each channel, RPC and command, and the Protocol that lists them.
func (g *generator) declareProtocol() {
	if !g.pkg.HasProtocol() {
		return
	}
	members := block{g.identity()}
	for _, s := range g.pkg.Structs {
		if s.Channel != nil {
			members = append(members, g.declareChannel(s))
		}
		if s.Command != nil {
			members = append(members, g.declareCommand(s))
		}
		if s.RPC != nil {
			members = append(members, g.declareRPC(s))
		}
	}
	g.declare("Protocol is what package "+g.pkg.Identity.Name+" sends over the network.",
		jen.Var().Id("Protocol").Op("=").Add(g.runtime("world", "NewProtocol"), lines("(", ")", members...)))
}

// identity returns the package's protocol.Package as a literal.
func (g *generator) identity() jen.Code {
	identity := g.pkg.Identity
	var hashes block
	for _, hash := range identity.Hashes {
		hashes = append(hashes, jen.Id(fmt.Sprintf("%#016x", hash)))
	}
	return g.runtime("protocol", "Package").Values(
		keyed("Name", jen.Lit(identity.Name)),
		keyed("Major", num(identity.Major)),
		keyed("Hashes", jen.Index().Uint64().Values(hashes...)),
	)
}

// declareDescriptor declares a variable whose value is a call to the named constructor of package world. It
// returns the code that refers to the variable.
func (g *generator) declareDescriptor(name, comment, constructor string, args ...jen.Code) jen.Code {
	g.declare(name+" "+comment, jen.Var().Id(name).Op("=").Add(g.runtime("world", constructor)).Call(args...))
	return jen.Id(name)
}

func (g *generator) declareChannel(s *model.Struct) jen.Code {
	comment := fmt.Sprintf("replicates %s as the channel %q.", s.Name, s.Channel.Name)
	return g.declareDescriptor(s.Name+"Channel", comment, "NewChannel",
		jen.Lit(s.Channel.Name), g.channelPolicy(s.Channel.Policy), layoutAddress(s.Name))
}

func (g *generator) declareCommand(s *model.Struct) jen.Code {
	comment := fmt.Sprintf("is the command %s, whose text form has %d fields.", s.Name, s.Root.Leaves())
	textForm := g.wire("TextForm").Types(jen.Id(s.Name)).Values(
		keyed("Fields", num(s.Root.Leaves())),
		keyed("Append", internalName(s, "_appendText")),
		keyed("Parse", internalName(s, "_parseText")),
	)
	return g.declareDescriptor(s.Name+"Command", comment, "NewCommand",
		g.rpcPolicy(*s.Command), layoutAddress(s.Name), textForm)
}

// rpcPolicy returns the policy as a literal that leaves out the zero fields.
func (g *generator) rpcPolicy(policy protocol.RPC) jen.Code {
	fields := block{keyed("Name", jen.Lit(policy.Name))}
	if policy.ToClients {
		fields = append(fields, keyed("ToClients", jen.True()))
	}
	if policy.Unreliable {
		fields = append(fields, keyed("Unreliable", jen.True()))
	}
	if policy.Relay {
		fields = append(fields, keyed("Relay", jen.True()))
	}
	if policy.Rate > 0 {
		fields = append(fields, keyed("Rate", num(policy.Rate)))
	}
	if policy.Since > 0 {
		fields = append(fields, keyed("Since", num(policy.Since)))
	}
	return g.runtime("protocol", "RPC").Values(fields...)
}

func (g *generator) declareRPC(s *model.Struct) jen.Code {
	comment := "sends " + s.Name + " to the server."
	if s.RPC.Policy.ToClients {
		comment = "sends " + s.Name + " to clients."
	}
	name := s.Name + "RPC"
	policy := g.rpcPolicy(s.RPC.Policy)
	value := layoutAddress(s.Name)
	switch s.RPC.Kind {
	case model.Request:
		return g.declareDescriptor(name, comment, "NewRequest", policy, value, layoutAddress(s.RPC.Reply))
	case model.Stream:
		return g.declareDescriptor(name, comment, "NewStream", policy, value, layoutAddress(s.RPC.Reply))
	default:
		return g.declareDescriptor(name, comment, "NewMessage", policy, value)
	}
}

// channelPolicy returns the policy as a literal that leaves out the zero fields.
func (g *generator) channelPolicy(policy protocol.Policy) jen.Code {
	var fields block
	// The name of a constant is built from the field and the value: "ownership=owner" gives protocol.OwnershipOwner.
	choice := func(field string, value fmt.Stringer, isDefault bool) {
		if isDefault {
			return
		}
		word := value.String()
		constant := field + strings.ToUpper(word[:1]) + word[1:]
		fields = append(fields, keyed(field, g.runtime("protocol", constant)))
	}
	choice("Ownership", policy.Ownership, policy.Ownership == 0)
	choice("Prediction", policy.Prediction, policy.Prediction == 0)
	choice("Priority", policy.Priority, policy.Priority == 0)
	if policy.Interval > 0 {
		interval := num(int64(policy.Interval)).Comment("/* " + policy.Interval.String() + " */")
		fields = append(fields, keyed("Interval", interval))
	}
	if policy.Reliable {
		fields = append(fields, keyed("Reliable", jen.True()))
	}
	if policy.Filtered {
		fields = append(fields, keyed("Filtered", jen.True()))
	}
	if policy.Relative {
		fields = append(fields, keyed("Relative", jen.True()))
	}
	if policy.Since > 0 {
		fields = append(fields, keyed("Since", num(policy.Since)))
	}
	return g.runtime("protocol", "Policy").Values(fields...)
}
