package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// documentVersion is the format version of a [Document]. It rises when a key is removed or changes its
// meaning, and when a reader must know a new key or kind to get the bytes right.
const documentVersion = 1

// Document is the JSON form of the model of one or more packages. The page docs/layout-model.md is
// the reference for every key in this file, in document_types.go and in document_delta.go.
type Document struct {
	Version     int `json:"version"`
	WireVersion int `json:"wireVersion"`
	// Packages lists the packages in the order in which the handshake sends them.
	Packages []*packageJSON `json:"packages"`
}

type packageJSON struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	Major int    `json:"major"`
	Minor int    `json:"minor"`
	// Hashes has the layout hash of each minor version, in hexadecimal.
	Hashes   []string       `json:"hashes"`
	Channels []*channelJSON `json:"channels"`
	RPCs     []*rpcJSON     `json:"rpcs"`
	Commands []*commandJSON `json:"commands"`
	Structs  []structJSON   `json:"structs"`
}

type channelJSON struct {
	ID         int    `json:"id"`
	Name       string `json:"name"`
	Struct     string `json:"struct"`
	Since      int    `json:"since"`
	Ownership  string `json:"ownership"`
	Prediction string `json:"prediction"`
	Priority   string `json:"priority"`
	// IntervalSeconds is the least time between two sends of a changed value, or 0 to send in every snapshot.
	IntervalSeconds float64 `json:"intervalSeconds"`
	Reliable        bool    `json:"reliable"`
	Filtered        bool    `json:"filtered"`
	Relative        bool    `json:"relative,omitempty"`
	// OnStream is true if the values travel on the ordered stream and never in datagrams.
	OnStream bool `json:"onStream"`
}

type rpcJSON struct {
	ID         int     `json:"id"`
	Struct     string  `json:"struct"`
	Since      int     `json:"since"`
	Kind       RPCKind `json:"kind"`
	To         string  `json:"to"`
	Reply      string  `json:"reply,omitempty"`
	Unreliable bool    `json:"unreliable"`
	// Rate is the most calls a second, or 0 if the RPC has no limit of its own.
	Rate int `json:"rate"`
}

type commandJSON struct {
	// ID is the command's number in a client's datagram.
	ID     int    `json:"id"`
	Struct string `json:"struct"`
	Since  int    `json:"since"`
	// Relay is true if the server passes the command on to the other players who predict its entity.
	Relay bool `json:"relay"`
	// ChannelName names the channel with no fields that an entity has while the command is attached.
	ChannelName string `json:"channelName"`
	// ChannelID is the number of the channel named ChannelName.
	ChannelID int `json:"channelId"`
	// TextFields is the number of fields in the command's pipe-delimited text.
	TextFields int `json:"textFields"`
}

// NewDocument returns the JSON form of the packages. It gives their channels, RPCs and commands the IDs that the
// runtime would give them in a protocol that is composed of exactly these packages.
func NewDocument(packages ...*Package) *Document {
	document := &Document{Version: documentVersion, WireVersion: protocol.WireVersion, Packages: []*packageJSON{}}
	for _, pkg := range slices.SortedStableFunc(slices.Values(packages), compareInHandshake) {
		document.Packages = append(document.Packages, newPackageJSON(pkg))
	}
	document.numberChannels()
	document.numberCommands()
	document.numberRPCs()
	return document
}

func compareInHandshake(a, b *Package) int {
	return cmp.Or(
		cmp.Compare(a.Identity.Name, b.Identity.Name),
		cmp.Compare(a.Identity.Hashes[0], b.Identity.Hashes[0]),
	)
}

// numberChannels gives each channel an ID, counting from 0 in order of name. Each command has a channel of its
// own, which gets an ID too.
func (d *Document) numberChannels() {
	type namedID struct {
		name string
		id   *int
	}
	var channels []namedID
	for _, pkg := range d.Packages {
		for _, channel := range pkg.Channels {
			channels = append(channels, namedID{channel.Name, &channel.ID})
		}
		for _, command := range pkg.Commands {
			channels = append(channels, namedID{command.ChannelName, &command.ChannelID})
		}
	}
	slices.SortStableFunc(channels, func(a, b namedID) int { return cmp.Compare(a.name, b.name) })
	for id, channel := range channels {
		*channel.id = id
	}
}

// numberCommands gives each command an ID, counting from 0 in the order of the commands' channel IDs.
// numberChannels must have run first.
func (d *Document) numberCommands() {
	var commands []*commandJSON
	for _, pkg := range d.Packages {
		commands = append(commands, pkg.Commands...)
	}
	slices.SortFunc(commands, func(a, b *commandJSON) int { return cmp.Compare(a.ChannelID, b.ChannelID) })
	for id, command := range commands {
		command.ID = id
	}
}

// numberRPCs gives each RPC an ID. The IDs start at 1, because RPC 0 is the built-in request for ownership.
func (d *Document) numberRPCs() {
	id := 1
	for _, pkg := range d.Packages {
		for _, rpc := range pkg.RPCs {
			rpc.ID = id
			id++
		}
	}
}

func newPackageJSON(pkg *Package) *packageJSON {
	// The lists start empty and not nil, so that a reader never meets null.
	out := &packageJSON{
		Name:     pkg.Identity.Name,
		Path:     pkg.Path,
		Major:    pkg.Identity.Major,
		Minor:    pkg.Identity.Version().Minor,
		Channels: []*channelJSON{},
		RPCs:     []*rpcJSON{},
		Commands: []*commandJSON{},
		Structs:  []structJSON{},
	}
	for _, hash := range pkg.Identity.Hashes {
		out.Hashes = append(out.Hashes, fmt.Sprintf("%016x", hash))
	}
	for _, s := range pkg.Structs {
		out.Structs = append(out.Structs, newStructJSON(s))
		if s.Channel != nil {
			out.Channels = append(out.Channels, newChannelJSON(s))
		}
		if s.RPC != nil {
			out.RPCs = append(out.RPCs, newRPCJSON(s))
		}
		if s.Command != nil {
			out.Commands = append(out.Commands, newCommandJSON(pkg, s))
		}
	}
	return out
}

func newChannelJSON(s *Struct) *channelJSON {
	policy := s.Channel.Policy
	return &channelJSON{
		Name:            s.Channel.Name,
		Struct:          s.Name,
		Since:           policy.Since,
		Ownership:       policy.Ownership.String(),
		Prediction:      policy.Prediction.String(),
		Priority:        policy.Priority.String(),
		IntervalSeconds: policy.Interval.Seconds(),
		Reliable:        policy.Reliable,
		Filtered:        policy.Filtered,
		Relative:        policy.Relative,
		OnStream:        policy.OnStream(),
	}
}

func newRPCJSON(s *Struct) *rpcJSON {
	policy := s.RPC.Policy
	to := "server"
	if policy.ToClients {
		to = "clients"
	}
	return &rpcJSON{
		Struct:     s.Name,
		Since:      policy.Since,
		Kind:       s.RPC.Kind,
		To:         to,
		Reply:      s.RPC.Reply,
		Unreliable: policy.Unreliable,
		Rate:       policy.Rate,
	}
}

func newCommandJSON(pkg *Package, s *Struct) *commandJSON {
	return &commandJSON{
		Struct:      s.Name,
		Since:       s.Command.Since,
		Relay:       s.Command.Relay,
		ChannelName: pkg.CommandChannelName(s),
		TextFields:  s.Root.Leaves(),
	}
}
