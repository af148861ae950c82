package dedicated_test

import (
	"context"
	"fmt"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session/dedicated"
	"github.com/netgen-go/netgen/runtime/session/ledger"
)

func Example() {
	s, err := dedicated.Start(dedicated.Game{
		Protocol: game.Protocol,
		Server:   func(*dedicated.Server) server.Config { return server.Config{OnJoin: game.Join, Step: game.Step} },
		Rulesets: map[string]dedicated.Ruleset{dedicated.DefaultRuleset: {"lives": "3"}},
		Store:    new(ledger.Memory),
	}, dedicated.Config{Name: "Friday", Port: new(0), QueryPort: new(0), Rules: dedicated.Ruleset{"lives": "5"}})
	if err != nil {
		panic(err)
	}
	fmt.Println(s.Status().Name, s.Profile().ID, s.Rules())
	bans, err := ledger.ServerState[string](s.Store(), s.Profile())
	if err != nil {
		panic(err)
	}
	fmt.Println(bans.Commit(context.Background(), "ban/Eve", "camping"))

	ctx, stop := context.WithCancel(context.Background()) // A real server would use signal.NotifyContext.
	stop()
	fmt.Println(s.Run(ctx))
	// Output:
	// Friday community-dedicated map[lives:5]
	// true <nil>
	// <nil>
}
