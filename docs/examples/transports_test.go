package examples

import (
	"flag"
	"fmt"
	"log/slog"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/launch"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/certificate"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

func Example_launch() {
	var flags launch.Flags
	set := flag.NewFlagSet("game", flag.ExitOnError)
	flags.Register(set)
	check(set.Parse([]string{"--host", "--port", "0", "--lag", "150ms"})) // a program passes os.Args[1:]

	running, err := flags.Start(launch.Game{
		Protocol: Protocol,
		Server:   server.Config{OnJoin: Join, Step: Step},
		Client:   client.Config{Input: runRight, Step: Step},
	})
	check(err)
	check(running.Update(time.Now())) // a program does this on every frame
	fmt.Println("others can join:", running.JoinAddress != "")
	check(running.Close())
	// Output: others can join: true
}

// This example is only compiled, because it needs a real certificate.
func Example_certificate() {
	files, err := certificate.Load("fullchain.pem", "privkey.pem", slog.Default())
	check(err)
	listener, err := quic.Listen(":7777", quic.Options{
		GetCertificate: files.GetCertificate,
		PublicHost:     "play.example.com",
		Origins:        []string{"https://example.com", "https://*.itch.zone"},
	})
	check(err)
	fmt.Println(listener.JoinAddress())
}
