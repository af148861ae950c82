package gen

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/schema"
)

// descriptors declares the package's channels and its Protocol.
func (g *generator) descriptors() {
	if !g.pkg.HasProtocol() {
		return
	}
	identity := g.pkg.Identity()
	var hashes block
	for _, hash := range identity.Hashes {
		hashes = append(hashes, jen.Id(fmt.Sprintf("%#016x", hash)))
	}
	members := block{g.runtime("protocol", "Package").Values(
		keyed("Name", jen.Lit(identity.Name)), keyed("Major", num(identity.Major)), keyed("Hashes", jen.Index().Uint64().Values(hashes...)),
	)}
	for _, s := range g.pkg.Structs {
		if s.Channel != nil {
			members = append(members, g.channel(s))
		}
	}
	g.declare("Protocol is what package "+identity.Name+" sends over the network. Give it to the server and to each client.",
		jen.Var().Id("Protocol").Op("=").Add(g.runtime("world", "NewProtocol")).Add(lines("(", ")", members...)))
}

func (g *generator) channel(s *schema.Struct) jen.Code {
	name := s.Name + "Channel"
	g.declare(fmt.Sprintf("%s replicates %s as the channel %q.", name, s.Name, s.Channel.Name),
		jen.Var().Id(name).Op("=").Add(g.runtime("world", "NewChannel")).Call(
			jen.Lit(s.Channel.Name), g.policy(s.Channel.Policy), jen.Op("&").Add(internal(s, "_layout"))))
	return jen.Id(name)
}

func (g *generator) policy(policy protocol.Policy) jen.Code {
	var fields block
	choice := func(field string, value fmt.Stringer, isDefault bool) {
		if word := value.String(); !isDefault {
			fields = append(fields, keyed(field, g.runtime("protocol", field+strings.ToUpper(word[:1])+word[1:])))
		}
	}
	choice("Ownership", policy.Ownership, policy.Ownership == 0)
	choice("Prediction", policy.Prediction, policy.Prediction == 0)
	choice("Priority", policy.Priority, policy.Priority == 0)
	if policy.Interval > 0 {
		fields = append(fields, keyed("Interval", num(int64(policy.Interval)).Comment("/* "+policy.Interval.String()+" */")))
	}
	if policy.Reliable {
		fields = append(fields, keyed("Reliable", jen.True()))
	}
	if policy.Filtered {
		fields = append(fields, keyed("Filtered", jen.True()))
	}
	return g.runtime("protocol", "Policy").Values(fields...)
}
