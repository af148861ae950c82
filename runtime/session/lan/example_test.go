package lan_test

import (
	"context"
	"fmt"

	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/lan"
)

// This example queries the local network, so its output depends on who is hosting.
func ExampleDiscovery_Browse() {
	found, err := lan.Discovery{}.Browse(context.Background())
	if err != nil {
		panic(err)
	}
	for _, token := range found {
		fmt.Printf("%q at %q\n", token.Name, token.Address) // To join a session, pass its token to session.Join.
	}
}

// A host advertises its token for as long as it runs. Advertise refuses an address that other machines could not reach.
func ExampleDiscovery_Advertise() {
	token := session.Token{Name: "Friday", Address: "127.0.0.1:7777"}
	fmt.Println(lan.Discovery{}.Advertise(context.Background(), token))
	// Output:
	// others could not reach "127.0.0.1:7777"; listen on 0.0.0.0
}
