package main

import (
	"errors"
	"time"

	"github.com/alecthomas/kong"
)

// options holds the command line.
type options struct {
	Lobby   bool          `xor:"role" help:"Run only the lobby, with NATS inside it unless --nats is given."`
	Server  bool          `xor:"role" help:"${server}"`
	Connect string        `xor:"role" placeholder:"ADDRESS" help:"Run only bots, which join the lobby at this address."`
	Soak    time.Duration `xor:"role" placeholder:"D" help:"${soak}"`
	Kill    bool          `help:"In a soak, kill servers at random."`

	Seed      uint64        `default:"1" placeholder:"N" help:"${seed}"`
	Bots      int           `default:"4" placeholder:"N" help:"How many players."`
	Wanderers int           `default:"-1" placeholder:"N" help:"${wanderers}"`
	For       time.Duration `placeholder:"D" help:"Stop after this long."`

	Bind       string        `default:"127.0.0.1" placeholder:"IP" help:"The interface to listen on."`
	Port       uint16        `placeholder:"N" help:"${port}"`
	PublicHost string        `placeholder:"NAME" help:"The host that others are told to dial, if not the interface."`
	Cert       string        `type:"existingfile" and:"cert" placeholder:"FILE" help:"${cert}"`
	Key        string        `type:"existingfile" and:"cert" placeholder:"FILE" help:"Its key."`
	Lease      time.Duration `default:"5s" placeholder:"D" help:"${lease}"`
	Checkpoint time.Duration `default:"5s" placeholder:"D" help:"How often a server stores its zone."`

	NATS        string `name:"nats" env:"ZONES_NATS" placeholder:"URL" help:"A NATS server or cluster to use."`
	Credentials string `type:"existingfile" placeholder:"FILE" help:"Its .creds file."`
	CA          string `name:"ca" type:"existingfile" placeholder:"FILE" help:"${ca}"`
	Store       string `placeholder:"DIR" help:"${store}"`
	NATSPort    uint16 `name:"nats-port" placeholder:"N" help:"${nats_port}"`
	Token       string `env:"ZONES_TOKEN" help:"Its token, which it needs unless it is on loopback."`

	Witness bool `hidden:"" help:"Report to the soak that started this server, and end with it."`
}

// longHelp holds the help that is too long for the tags of options.
func longHelp() kong.Vars {
	return kong.Vars{
		"server": "Run only a zone server, which is a spare until a zone needs it. It needs --nats.",
		"soak": "Run the servers as processes of their own for this long, and print what became of " +
			"every entity as JSON.",
		"seed":      "Decides where everyone starts and goes, and what a soak kills.",
		"wanderers": "How many of the server's people start in each zone: 6, or in a soak 150.",
		"port":      "The UDP port of a lobby or a server that runs alone. The default is any that is free.",
		"cert":      "A certificate that an authority signed for it. With one a lobby's address outlasts a restart.",
		"lease":     "The longest NATS outage that a server rides out. A soak uses 1s.",
		"ca":        "The authority that signed its certificate, in PEM.",
		"store":     "Where the embedded NATS keeps the world. Without it the world ends with the program.",
		"nats_port": "The port of the embedded NATS. The default is any that is free.",
	}
}

const (
	maxBots      = 200
	maxWanderers = 10_000
)

// Validate checks the flags. The command-line parser, kong, calls it after parsing. Validate also fills in the
// default of --wanderers, which depends on --soak.
func (o *options) Validate() error {
	if o.Wanderers == -1 {
		o.Wanderers = 6
		if o.Soak > 0 {
			o.Wanderers = 150
		}
	}
	switch {
	case o.Server && o.NATS == "":
		return errors.New("--server needs --nats, with the URL that the lobby printed")
	case o.Kill && o.Soak == 0:
		return errors.New("--kill needs --soak")
	case o.Soak < 0 || o.For < 0:
		return errors.New("--soak and --for cannot be negative")
	case o.Soak > 0 && (o.NATS != "" || o.Store != "" || o.Bind != "127.0.0.1"):
		return errors.New("a soak makes a new world on loopback, so it takes no --nats, --store or --bind")
	case o.Bots < 0 || o.Bots > maxBots || o.Wanderers < 0 || o.Wanderers > maxWanderers:
		return errors.New("there must be from 0 to 200 --bots, and from 0 to 10000 --wanderers")
	default:
		return nil
	}
}
