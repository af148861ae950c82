package examples

import (
	"context"
	"fmt"

	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session/dedicated"
	"github.com/netgen-go/netgen/runtime/session/ledger"
)

func Example_dedicated() {
	game := dedicated.Game{ // what the maker of the game decides
		Protocol: Protocol,
		Rulesets: map[string]dedicated.Ruleset{"standard": {"lives": "3"}},
		Store:    new(ledger.Memory), // the default is a file
		Server: func(*dedicated.Server) server.Config {
			return server.Config{OnJoin: Join, Step: Step}
		},
	}
	config := dedicated.Config{ // what the operator decides, in flags or a file
		Name:      "Friday night",
		Port:      new(0),
		QueryPort: new(0),
		Rules:     dedicated.Ruleset{"lives": "5"},
	}
	s, err := dedicated.Start(game, config)
	check(err)
	fmt.Println(s.Profile().ID, s.Rules())

	ctx, stop := context.WithCancel(context.Background())
	stop() // a program uses signal.NotifyContext, and stops at SIGTERM
	check(s.Run(ctx))
	// Output: community-dedicated map[lives:5]
}
