package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/netgen-go/netgen/examples/cards/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/world"
)

// frameTime is the time between two updates of a client.
const frameTime = 10 * time.Millisecond

// play joins a table, and plays until the game is over. The parameter "typed" delivers the lines that a person
// types. If that parameter is nil, a bot plays.
func play(ctx context.Context, opts options, out io.Writer, typed <-chan string) (err error) {
	c, err := client.New(game.Protocol, client.Config{Token: opts.Name, Setup: screen{out}.setup})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	if opts.Record != "" {
		stop, startErr := record(c.World(), opts.Record)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, stop()) }()
	}
	c.Connect(quic.Dialer{Address: opts.Connect})

	w := c.World()
	autoplayer := bot{pace: opts.Pace}
	frames := time.Tick(frameTime)
	for !isOver(w) {
		select {
		case <-ctx.Done():
			return nil
		case line := <-typed:
			playTyped(w, line, out)
		case now := <-frames:
			c.Update(now)
			if c.Err() != nil && ctx.Err() == nil {
				return c.Err()
			}
			if typed == nil {
				autoplayer.update(w)
			}
		}
	}
	return nil
}

// isOver reports whether the game has ended. A client has no table until its first snapshot arrives.
func isOver(w *world.World) bool {
	table := game.TableChannel.Get(w.Root())
	return table != nil && table.Phase == game.Over
}

// playTyped asks to play the card that a person has named, and prints the reason if the server refuses.
func playTyped(w *world.World, line string, out io.Writer) {
	for card := range game.Card(52) {
		if strings.EqualFold(card.String(), strings.TrimSpace(line)) {
			game.PlayRPC.Call(w, game.Play{Card: card}).Then(func(_ game.Played, err error) {
				if err != nil {
					fmt.Fprintln(out, err)
				}
			})
			return
		}
	}
	fmt.Fprintln(out, "type a card, such as QH")
}
