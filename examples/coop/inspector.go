package main

import (
	"context"
	"fmt"
	"io"

	"github.com/netgen-go/netgen/runtime/inspect"
	"github.com/netgen-go/netgen/runtime/world"
)

// serveInspector serves the inspector's page until ctx is done, and prints the page's URL. nameOf may be nil.
func serveInspector(
	ctx context.Context, out io.Writer, nameOf func(*world.World, world.Peer) string,
) (*inspect.Inspector, error) {
	inspector := &inspect.Inspector{NameOf: nameOf}
	url, err := inspector.Serve(ctx, 0)
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(out, "inspect at", url)
	return inspector, nil
}

// nameOf returns a player's name for the inspector. It reads the session's roster, because a guest's world does
// not know the players' names.
func (p *player) nameOf(_ *world.World, peer world.Peer) string {
	roster := p.session.Roster()
	if member := roster.Member(peer); member != nil {
		return member.Name
	}
	return ""
}
