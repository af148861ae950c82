package sign_test

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

func Example() {
	key := sign.NewKey()
	now := time.Now()
	ticket, err := key.Sign(trust.Ticket{Header: sign.Header("Ada", now, time.Minute), Server: "Friday"})
	if err != nil {
		panic(err)
	}
	auth := trust.Tickets(key.Public(), "Friday") // A server would set this as its Options.Auth.
	fmt.Println(auth(session.Applicant{Credential: ticket, Now: now}))
	// Output: Ada <nil>
}
