package examples

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
)

func Example_admission() {
	names := map[string]string{"k3x9q": "Ada"} // a real game would verify a signed token
	admit := func(applicant server.Applicant) (string, error) {
		name, known := names[applicant.Token]
		if !known {
			return "", &protocol.Refusal{Code: protocol.Denied, Reason: "unknown token"}
		}
		return name, nil
	}

	s, c, _ := connect(server.Config{Admit: admit}, client.Config{Token: "k3x9q"})
	fmt.Println(s.World().NameOf(c.World().Local()), "has joined")

	_, stranger, _ := connect(server.Config{Admit: admit}, client.Config{Token: "guess"})
	fmt.Println(stranger.Err())
	// Output:
	// Ada has joined
	// DENIED: unknown token
}
