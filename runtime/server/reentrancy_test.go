package server_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestLocalAndCloseMayBeCalledFromCallbacks(t *testing.T) {
	var m *Match
	m = NewMatch(t, server.Config{OnJoin: func(*world.World, world.Peer) error {
		return errors.Join(m.Server.Close(), errors.New("no"))
	}})
	var heard []int32
	SayRPC.Handle(m.World, func(_ world.Call, say Say) {
		heard = append(heard, say.N)
		if say.N == 1 {
			m.Must(errors.Join(SayRPC.Send(m.World, Say{N: 3}), SayRPC.Send(m.World, Say{N: 4})))
			_, err := m.Server.Local("")
			Expect(t, "the error from OnJoin", fmt.Sprint(err), "no")
		}
	})
	m.Must(errors.Join(SayRPC.Send(m.World, Say{N: 1}), SayRPC.Send(m.World, Say{N: 2})))
	m.Server.Tick()
	Expect(t, "each at most once", fmt.Sprint(heard), "[1 3 4]")
	_, err := world.Go(m.World, func(context.Context) (string, error) { return "saved", nil }).Result()
	ExpectError(t, "work after Close", err, protocol.ServerClosed)
}

func TestOnErrorMayDespawnTheEntityThatItReports(t *testing.T) {
	var s *server.Server
	s, _ = server.New(Protocol, server.Config{OnError: func(err error) {
		if fault, ok := errors.AsType[*world.ValueError](err); ok {
			culprit, _ := s.World().Find(fault.Entity)
			_ = culprit.Despawn()
		}
	}})
	network := nettest.ForTest(t, s, 1)
	c, _ := client.New(Protocol, client.Config{})
	network.Join(c, nettest.Link{})
	e, _ := s.World().Spawn(world.Server, BodyChannel.With(Body{}))
	network.Advance(time.Second)
	BodyChannel.Get(e).Pos.Y = -5000
	Expect(t, "Settle", network.Settle(), nil)
	Expect(t, "it lives", e.Alive(), false)
}
