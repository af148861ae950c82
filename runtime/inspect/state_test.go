package inspect

import (
	"testing"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/testing/harness"
)

func TestTheWireIsShownOnlyIfItIsMeasured(t *testing.T) {
	pair := harness.NewMeasuredPair(t)
	want := &wireStats{Path: "srtp", Down: 5000, Up: 3000}
	onServer := stateOf(hooks.Of(pair.Server.World()), valuesQuery{})
	same(t, "the server's wire", onServer.Peers[0].Link.Wire, want)
	same(t, "the server's rejected packets", onServer.Faults["rejected packets"], 2)
	onClient := stateOf(hooks.Of(pair.Client.World()), valuesQuery{})
	same(t, "the client's wire", onClient.Peers[0].Link.Wire, want)
	same(t, "the client's rejected packets", onClient.Faults["rejected packets"], 1)

	simulated := stateOf(hooks.Of(newGame(t).server.World()), valuesQuery{})
	same(t, "the simulator's wire", simulated.Peers[1].Link.Wire, nil)
}
