//go:build linux

package main

import (
	"errors"
	"log/slog"
	"time"

	"github.com/netgen-go/netgen/bench/internal/rig"
	"github.com/netgen-go/netgen/bench/match"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
	"github.com/netgen-go/netgen/runtime/world"
)

func serveQUIC(address string, clients int) error {
	listener, err := quic.Listen(address, quic.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	return serveMatches(listener, listener.JoinAddress(), clients)
}

func serveWebSocket(address string, clients int) error {
	listener, err := websocket.Listen(address, websocket.ServerOptions{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	return serveMatches(listener, listener.URL(), clients)
}

func serveMatches(listener transport.Listener, joinAddress string, clients int) error {
	host, err := match.NewHost(listener, clients, nil)
	if err != nil {
		return err
	}
	if err := rig.Report(joinAddress); err != nil {
		return err
	}
	for {
		next := host.Update(time.Now())
		time.Sleep(time.Until(next))
	}
}

func leanDialer(address string) transport.Dialer { return quic.Dialer{Address: address} }

func plainQUICDialer(address string) transport.Dialer {
	return quic.Dialer{Address: address, DisableLean: true}
}

// webSocketDialer connects as a browser does, with no lean path.
func webSocketDialer(url string) transport.Dialer {
	return websocket.Dialer{URL: url, DisableLean: true}
}

// netgenBot holds the settings of a bot that is a whole netgen client.
type netgenBot struct {
	dialer func(address string) transport.Dialer
	// sendRate is the client's [client.Config.SendRate].
	sendRate int
}

func (b netgenBot) join(address string, _ int, onUpdate func()) (frame, error) {
	var failure error
	input := func(w *world.World) {
		for e := range match.InputCommand.Each(w) {
			failure = errors.Join(failure, match.InputCommand.Set(e, match.Steer(e.ID(), w.Tick())))
		}
	}
	c, err := client.New(match.Protocol, client.Config{Input: input, SendRate: b.sendRate})
	if err != nil {
		return nil, err
	}
	watchOwnBody(c.World(), onUpdate)
	c.Connect(b.dialer(address))
	return func() error {
		c.Update(time.Now())
		return errors.Join(failure, c.Err())
	}, nil
}

// watchOwnBody calls onUpdate each time that the server changes the body of the world's own player.
func watchOwnBody(w *world.World, onUpdate func()) {
	match.BodyChannel.Watch(w, func(e world.Entity, _, _ *match.Body) {
		if e.Owner() == w.Local() {
			onUpdate()
		}
	})
}
