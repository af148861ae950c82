//go:build linux

package main

import (
	"context"
	"os/exec"
	"strconv"
	"time"

	"github.com/netgen-go/netgen/bench/internal/rig"
)

const (
	tick             = time.Second / 60
	ticksPerSnapshot = 3
	// serverPort is always free, because the network namespace is private.
	serverPort = 7000
)

// setup is one kind of server, together with its bots.
type setup struct {
	// name is the setup's name in flags and in JSON.
	name string
	// title is the setup's name in the table.
	title string
	// serve listens on a local address, reports the address that bots join, and then serves until it fails.
	// It is nil for Colyseus, which runs in Node.
	serve func(address string, clients int) error
	// join connects one bot, which calls onUpdate each time that its own body is updated. It is nil for Colyseus.
	join func(address string, bot int, onUpdate func()) (frame, error)
}

// frame runs one frame of a bot's game loop.
type frame func() error

func setups() []setup {
	return []setup{
		{"floor", "raw UDP with AES-GCM: the floor", serveFloor, joinFloor},
		{"netgen", "netgen", serveQUIC, netgenBot{dialer: leanDialer}.join},
		{"netgen_30", "netgen, SendRate 30", serveQUIC, netgenBot{dialer: leanDialer, sendRate: 30}.join},
		{"netgen_rooms", "netgen, rooms", serveRooms, roomBot{}.join},
		{"netgen_rooms_30", "netgen, rooms, SendRate 30", serveRooms, roomBot{sendRate: 30}.join},
		{"netgen_quic", "netgen, QUIC alone", serveQUIC, netgenBot{dialer: plainQUICDialer}.join},
		{"netgen_websocket", "netgen, unencrypted WebSocket", serveWebSocket, netgenBot{dialer: webSocketDialer}.join},
		{colyseusName, "Colyseus " + colyseusVersion + ", unencrypted WebSocket", nil, nil},
	}
}

// command returns the command for the role "server" or "bots". The server listens on address, and the bots join it.
func (s setup) command(ctx context.Context, opts options, role, address string) *exec.Cmd {
	clients := strconv.Itoa(opts.Clients)
	if s.name == colyseusName {
		return colyseusCommand(ctx, opts.Colyseus, role, address, clients)
	}
	args := []string{"--role", role, "--only", s.name, "--address", address, "--clients", clients}
	if opts.Profile != "" {
		args = append(args, "--profile", opts.Profile)
	}
	return rig.Self(ctx, args...)
}
