package csharp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/internal/clientgen"
	"github.com/netgen-go/netgen/internal/layout/model"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// This file declares a package's static class, with its codecs, channels, commands and RPCs.

func isDescriptorSuffix(suffix string) bool {
	return slices.Contains([]string{"Layout", "Codec", "Channel", "Command", "RPC"}, suffix)
}

// class collects the members of a package's static class.
type class struct {
	*goPackage
	// prefixes has the start of the names of each struct's descriptors, by the struct's Go name.
	prefixes map[string]string
	members  []string
	// protocolMembers lists the descriptors that the protocol has, in the order of the Go generator.
	protocolMembers []string
}

func (p *goPackage) declareClass() string {
	c := &class{goPackage: p, prefixes: map[string]string{}}
	scope := clientgen.Scope{}
	for _, s := range p.model.Structs {
		c.prefixes[s.Name] = scope.Claim(pascalCase(s.Name))
	}
	// Static fields are set in the order in which they are declared, so the layouts come first.
	for _, s := range p.model.Structs {
		c.members = append(c.members, p.declareLayout(s, c.layoutName(s.Name)))
	}
	for _, s := range p.model.Structs {
		c.add(s, "Codec", "Encodes and decodes "+s.Name+" outside a match.", "Codec<"+c.structType(s.Name)+">",
			c.layoutName(s.Name))
		if s.Channel != nil {
			c.addChannel(s)
		}
		if s.Command != nil {
			c.addCommand(s)
		}
		if s.RPC != nil {
			c.addRPC(s)
		}
	}
	if p.model.HasProtocol() {
		c.addProtocol()
	}
	comment := "The descriptors of the Go package " + p.model.Identity.Name + "."
	return documented(comment, spacedBlock(p.access+" static partial class "+p.class, c.members...))
}

func (c *class) layoutName(structName string) string { return c.prefixes[structName] + "Layout" }

// structType returns the C# name of one of the package's structs.
func (c *class) structType(name string) string {
	index := slices.IndexFunc(c.model.Structs, func(s *model.Struct) bool { return s.Name == name })
	return c.typeOf(clientgen.NamedRoot(c.model.Structs[index]))
}

// add declares one of a struct's descriptors, which is an instance of one of the runtime's classes.
func (c *class) add(s *model.Struct, suffix, comment, runtimeType string, args ...string) {
	name := c.prefixes[s.Name] + suffix
	c.members = append(c.members, documented(comment, descriptor(runtimeType, name, args)))
	if suffix != "Codec" {
		c.protocolMembers = append(c.protocolMembers, name)
	}
}

func descriptor(runtimeType, name string, args []string) string {
	value := indent(call("new", args...))
	return "public static readonly global::Netgen." + runtimeType + " " + name + " =\n" + value + ";"
}

func (c *class) addChannel(s *model.Struct) {
	policy := s.Channel.Policy
	args := []string{quote(s.Channel.Name), c.layoutName(s.Name)}
	if policy.Ownership != protocol.OwnershipServer {
		args = append(args, "ownership: global::Netgen.Internal.Ownership."+pascalCase(policy.Ownership.String()))
	}
	if policy.Prediction != protocol.PredictionNone {
		mode := pascalCase(policy.Prediction.String())
		args = append(args, "prediction: global::Netgen.Internal.PredictionMode."+mode)
	}
	args = withFlag(args, "onStream", policy.OnStream())
	if policy.Interval > 0 {
		args = append(args, "intervalSeconds: "+float(policy.Interval.Seconds()))
	}
	comment := fmt.Sprintf("Replicates %s as the channel %q.", s.Name, s.Channel.Name)
	c.add(s, "Channel", comment, "Channel<"+c.structType(s.Name)+">", withFlag(args, "relative", policy.Relative)...)
}

func (c *class) addCommand(s *model.Struct) {
	c.add(s, "Command", "Sends "+s.Name+" as a player's input on every tick.", "Command<"+c.structType(s.Name)+">",
		quote(s.Command.Name), quote(c.model.CommandChannelName(s)), c.layoutName(s.Name))
}

func (c *class) addRPC(s *model.Struct) {
	policy := s.RPC.Policy
	types := []string{c.structType(s.Name)}
	args := []string{quote(policy.Name), c.layoutName(s.Name)}
	if s.RPC.Reply != "" {
		types = append(types, c.structType(s.RPC.Reply))
		args = append(args, c.layoutName(s.RPC.Reply))
	}
	args = withFlag(withFlag(args, "toClients", policy.ToClients), "unreliable", policy.Unreliable)
	comment := "Sends " + s.Name + " to the server."
	if policy.ToClients {
		comment = "Receives " + s.Name + " from the server."
	}
	c.add(s, "RPC", comment, pascalCase(string(s.RPC.Kind))+"<"+strings.Join(types, ", ")+">", args...)
}

func (c *class) addProtocol() {
	identity := c.model.Identity
	minor := len(identity.Hashes) - 1
	args := []string{
		quote(identity.Name),
		"major: " + integer(identity.Major),
		"minor: " + integer(minor),
		fmt.Sprintf("hash: 0x%016x", identity.Hashes[minor]),
		fmt.Sprintf("firstHash: 0x%016x", identity.Hashes[0]),
	}
	c.members = append(c.members, documented("What package "+identity.Name+" sends over the network.",
		descriptor("Protocol", "Protocol", append(args, c.protocolMembers...))))
}
