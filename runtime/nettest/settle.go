package nettest

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
)

// ErrDiverged is returned by [Net.Settle] when a client does not reach the server's state.
var ErrDiverged = errors.New("a client differs from the server")

const (
	// settleLimit is the virtual time after which Settle gives up.
	settleLimit = time.Minute
	// settleCheck is the shortest virtual time between two comparisons of the worlds.
	settleCheck = 50 * time.Millisecond
	// maxDifferences is the most differences that Settle's error lists.
	maxDifferences = 10
)

// Settle lets time pass until each client has all that it may see of the server's world, and nothing else.
// If a minute is not enough, Settle returns [ErrDiverged] with a list of the differences.
//
// The game's Step does not run during the call. Settle also removes every fault and bandwidth limit from
// every link, and does not put them back: a link keeps only its Delay.
//
// Settle does not wait for clients that are paused, or that were dropped or kicked before the call.
func (n *Net) Settle() error {
	resumeServer := hooks.Of(n.server.World()).SuspendStep()
	defer resumeServer()

	var active []*connection
	for _, conn := range n.connections {
		conn.link = Link{Delay: conn.link.Delay}
		if conn.hasActiveClient() {
			active = append(active, conn)
			resumeClient := hooks.Of(conn.client.World()).SuspendStep()
			defer resumeClient()
		}
	}

	var differences []string
	for waited := time.Duration(0); waited < settleLimit; {
		// The comparisons become rarer as time passes, because comparing large worlds takes real time.
		step := settleCheck + waited/4
		n.Advance(step)
		waited += step
		differences = n.compareClients(active)
		if len(differences) == 0 {
			return nil
		}
	}
	if extra := len(differences) - maxDifferences; extra > 0 {
		differences = append(differences[:maxDifferences], fmt.Sprintf("and %d more", extra))
	}
	return fmt.Errorf("%w, with seed %d:\n%s", ErrDiverged, n.seed, strings.Join(differences, "\n"))
}

// hasActiveClient reports whether the connection has a client that the network updates and the server still serves.
func (c *connection) hasActiveClient() bool {
	return c.client != nil && !c.paused && !c.far.hungUp && c.client.State() != client.Disconnected
}

// compareClients describes each way in which the clients of the given connections differ from the server.
func (n *Net) compareClients(connections []*connection) (differences []string) {
	for _, conn := range connections {
		for _, difference := range n.differencesOf(conn.client) {
			differences = append(differences, fmt.Sprintf("client %d: %s", conn.number, difference))
		}
	}
	return differences
}

// differencesOf describes each way in which a client's world differs from what the client may see of the server's.
func (n *Net) differencesOf(c *client.Client) []string {
	if c.State() != client.Connected {
		return []string{fmt.Sprintf("it is %v: %v", c.State(), c.Err())}
	}
	return hooks.Of(n.server.World()).Differences(hooks.Of(c.World()))
}
