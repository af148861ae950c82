package main

import (
	"time"

	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

// ticketCommand implements "netctl ticket".
type ticketCommand struct {
	Player string        `arg:"" help:"The name that they play under."`
	Server string        `required:"" help:"The server's name."`
	For    time.Duration `default:"5m" help:"How long it lasts."`
	signer
}

func (c ticketCommand) Run(env environment) error {
	if c.For < time.Second {
		return errShortLived
	}
	return c.signAndPrint(env, trust.Ticket{Header: sign.Header(c.Player, env.now, c.For), Server: c.Server})
}
