package launch_test

import (
	"flag"
	"fmt"
	"strings"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/launch"
	"github.com/netgen-go/netgen/runtime/server"
)

func Example() {
	var flags launch.Flags
	set := flag.NewFlagSet("game", flag.ExitOnError)
	flags.Register(set)
	if err := set.Parse([]string{"--host", "--port", "0"}); err != nil {
		panic(err)
	}
	s, err := flags.Start(launch.Game{
		Protocol: game.Protocol,
		Server:   server.Config{OnJoin: game.Join, Step: game.Step},
		Name:     "Ada",
	})
	if err != nil {
		panic(err)
	}
	if err := s.Update(time.Now()); err != nil {
		panic(err)
	}
	name := s.World().NameOf(s.World().Local())
	fmt.Println(name, "hosts on loopback:", strings.HasPrefix(s.JoinAddress, "127.0.0.1:"), s.Close())
	// Output: Ada hosts on loopback: true <nil>
}
