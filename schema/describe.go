package schema

import (
	"fmt"

	"github.com/netgen-go/netgen/internal/layout"
)

// Description summarises a package's protocol in the words of its directives and tags. It is not meant for code
// generators, which should read the layout model that netgen describe --json also prints.
type Description struct {
	// Package is the package's name.
	Package string `json:"package"`
	// Path is the package's import path.
	Path string `json:"path"`
	// Version is the protocol version, such as "1.2.0", or "unlocked".
	Version string `json:"version"`
	// Pending is true if the version has additions that are not in the lock yet.
	Pending bool `json:"pending"`
	// Hash is the layout hash that the handshake compares, in hexadecimal.
	Hash    string              `json:"hash"`
	Structs []StructDescription `json:"structs"`
}

// StructDescription describes one annotated struct.
type StructDescription struct {
	Name    string              `json:"name"`
	Channel *ChannelDescription `json:"channel,omitempty"`
	RPC     *RPCDescription     `json:"rpc,omitempty"`
	// MaxDeltaBytes is the greatest size of a delta, not counting the fields of variable size.
	MaxDeltaBytes int `json:"maxDeltaBytes"`
	// Lanes describes each lane and blob, in declaration order.
	Lanes []layout.Row `json:"lanes"`
	// Sections gives the order in which a delta sends the lanes and blobs.
	Sections []layout.SectionOrder `json:"sections"`
}

// ChannelDescription is a channel's policy in the words of its directive.
type ChannelDescription struct {
	Name       string `json:"name"`
	Ownership  string `json:"ownership"`
	Prediction string `json:"prediction"`
	Priority   string `json:"priority"`
	Interval   string `json:"interval,omitempty"`
	Reliable   bool   `json:"reliable"`
	Filtered   bool   `json:"filtered"`
	Relative   bool   `json:"relative,omitempty"`
}

// RPCDescription is an RPC in the words of its directive.
type RPCDescription struct {
	// ID is the RPC's number on the wire, assuming that the protocol has no other package. It is 0 for a command.
	ID int `json:"id,omitempty"`
	// Kind is "message", "request", "stream" or "command".
	Kind string `json:"kind"`
	// To is "server" or "clients".
	To string `json:"to"`
	// Reply is the name of the reply's struct, if there is a reply.
	Reply      string `json:"reply,omitempty"`
	Unreliable bool   `json:"unreliable"`
	Rate       int    `json:"rate,omitempty"`
	// Relay is true for a command that the server passes on to other players.
	Relay bool `json:"relay,omitempty"`
}

// Describe returns the package's description.
func (p *Package) Describe() Description {
	identity := p.Identity()
	d := Description{
		Package: identity.Name,
		Path:    p.Types.Path(),
		Version: p.Version.String(),
		Pending: p.Version != p.Locked,
		Hash:    fmt.Sprintf("%016x", identity.Hashes[len(identity.Hashes)-1]),
	}
	rpcs := 0
	for _, s := range p.Structs {
		plan := layout.NewPlan(s.Root)
		described := StructDescription{
			Name: s.Name,
			// A delta starts with one bit that says whether anything changed.
			MaxDeltaBytes: wholeBytes(1 + plan.MaxBits()),
			Lanes:         append([]layout.Row{}, s.Rows()...),
			Sections:      plan.Orders(),
		}
		if s.Channel != nil {
			described.Channel = s.Channel.describe()
		}
		if s.RPC != nil {
			described.RPC = s.RPC.describe()
			if !s.RPC.Command {
				rpcs++
				described.RPC.ID = rpcs
			}
		}
		d.Structs = append(d.Structs, described)
	}
	return d
}

func (c *Channel) describe() *ChannelDescription {
	d := &ChannelDescription{
		Name:       c.Name,
		Ownership:  c.Policy.Ownership.String(),
		Prediction: c.Policy.Prediction.String(),
		Priority:   c.Policy.Priority.String(),
		Reliable:   c.Policy.Reliable,
		Filtered:   c.Policy.Filtered,
		Relative:   c.Policy.Relative,
	}
	if c.Policy.Interval > 0 {
		d.Interval = c.Policy.Interval.String()
	}
	return d
}

func (r *RPC) describe() *RPCDescription {
	d := &RPCDescription{Kind: "message", To: "server", Unreliable: r.Unreliable || r.Command, Rate: r.Rate}
	if r.ToClients {
		d.To = "clients"
	}
	switch {
	case r.Command:
		d.Kind = "command"
		d.Relay = r.Relay
	case r.Streams:
		d.Kind = "stream"
		d.Reply = r.Reply.Name
	case r.Reply != nil:
		d.Kind = "request"
		d.Reply = r.Reply.Name
	}
	return d
}
