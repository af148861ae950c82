package nettest_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestSettleReportsADifference(t *testing.T) {
	t.Setenv(nettest.SeedVariable, "42")
	m := NewMatch(t, server.Config{})
	e := m.Spawn(world.Server, ScoreChannel.With(Score{Points: 1}))
	c := m.Join(nettest.Link{})
	ScoreChannel.Get(CopyOn(c, e)).Points = 2
	err := m.Net.Settle()
	ExpectError(t, "Settle", err, nettest.ErrDiverged)
	for _, want := range []string{"seed 42", "entity 2 has score {Points:2", "on the server {Points:1"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q is not in: %v", want, err)
		}
	}
}
