package soak

import (
	"strings"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
)

// plannedPanic is the value of the panics that the soak causes on purpose. Any other panic fails the match.
const plannedPanic = "a planned panic"

func isPlannedPanic(err error) bool { return strings.Contains(err.Error(), plannedPanic) }

// mayPanic panics now and then. A callback calls mayPanic after its work is done, so that the checks still hold.
func (r *run) mayPanic() {
	if r.has(panickingCallbacks) && !r.settling && r.oneIn(50) {
		panic(plannedPanic)
	}
}

// answerOrPanic returns a visibility rule's answer, but sometimes panics instead of returning false.
// The server must treat the panic as false.
func (r *run) answerOrPanic(visible bool) bool {
	if !visible && r.has(panickingCallbacks) && r.world.Tick()%8 == 0 {
		panic(plannedPanic)
	}
	return visible
}

// admit is the server's Admit. It accepts the players, who have no token, and panics on any other client.
func admit(a server.Applicant) (string, error) {
	if a.Token != "" {
		panic(plannedPanic)
	}
	return "", nil
}

// joinWithBadToken connects a client whose token makes [admit] panic.
func (r *run) joinWithBadToken() {
	stranger, err := client.New(r.protocol, client.Config{Token: "unexpected"})
	r.check(err)
	r.net.Join(stranger, nettest.Link{})
}
