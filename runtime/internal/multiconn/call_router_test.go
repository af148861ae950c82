package multiconn

import (
	"errors"
	"testing"

	"github.com/netgen-go/netgen/runtime/internal/clientconn"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/internal/testing/fixture"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// newRouter returns a router whose session has no connections, and an entity for calls to be about.
func newRouter(t *testing.T) (*callRouter, *entity.Entity) {
	w := fixture.NewWorld(t, false, fixture.Channel(protocol.Policy{}))
	router := newCallRouter(clientconn.NewSession(w.World, clientconn.Config{}))
	return &router, w.Spawn(1, fixture.Counter{}).Entity
}

func TestACallIsKeptUntilItsOwnReceipt(t *testing.T) {
	r, e := newRouter(t)
	for _, about := range []protocol.ID{e.ID, 0, e.ID} {
		r.gameLink.Reliable.Push(message.FrameHeader{Kind: message.Call, About: about}, message.EmptyValue())
	}
	r.route()
	waiting := func() (serials []uint64) {
		for _, call := range r.calls {
			serials = append(serials, call.serial)
		}
		return serials
	}
	fixture.Same(t, "the calls with no server", waiting(), []uint64{1, 2, 3})

	r.noteReceipt(e.ID, 3)
	fixture.Same(t, "the calls after the entity's receipt", waiting(), []uint64{2})
	r.noteReceipt(entity.RootID, 2)
	fixture.Same(t, "the bytes that are kept", r.bytes, 0)
}

func TestARequestFailsWhenItsSubjectHasGone(t *testing.T) {
	r, e := newRouter(t)
	var result error
	request := &rpc.Outgoing{OnEnd: func(err error) { result = err }}
	method := &r.session.World.RPC.Entries[rpc.OwnershipRequest]
	if err := r.gameLink.Request(method, e.ID, message.EmptyValue(), request); err != nil {
		t.Fatal(err)
	}
	e.Destroy()
	r.route()
	if !errors.Is(result, protocol.UnknownEntity) || len(r.calls) > 0 {
		t.Errorf("the request ended with %v, and %d calls are kept", result, len(r.calls))
	}
}
