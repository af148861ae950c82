package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"regexp"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/netgen-go/netgen/examples/cards/game"
	"github.com/netgen-go/netgen/runtime/inspect"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/world"
)

func serverConfig(dealer *game.Dealer) server.Config {
	return server.Config{
		TickRate: 20, // Nothing moves, so a low tick rate is enough.
		MaxPeers: game.Players,
		Admit:    admit,
		Setup:    dealer.Setup,
		OnJoin:   dealer.Join,
		OnLeave:  dealer.Leave,
		OnError:  dealer.Report,
	}
}

var lettersAndDigits = regexp.MustCompile(`^[\pL\pN]+$`)

// admit takes a client's token as the player's name.
// A real game would check a signed ticket, and return the account that the ticket names.
func admit(a server.Applicant) (string, error) {
	if len(a.Token) > 32 || !lettersAndDigits.MatchString(a.Token) {
		return "", world.Refuse("a name is up to 32 bytes of letters and digits")
	}
	return a.Token, nil
}

// host runs a table and its bots, until the game is over and every player has left.
func host(ctx context.Context, opts options, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	config := serverConfig(&game.Dealer{
		Ratings: &slowDatabase{delay: opts.Pace, ratings: map[string]int32{}},
		Random:  rand.New(rand.NewChaCha8(opts.shuffleSeed)),
		Report:  func(err error) { slog.Warn("cards", "error", err) },
	})
	config.Step = func(w *world.World) {
		if isOver(w) && !hasPlayers(w) {
			stop()
		}
	}
	s, err := server.New(game.Protocol, config)
	if err != nil {
		return err
	}

	var inspector inspect.Inspector
	inspector.Watch(s.World())
	inspectorURL, err := inspector.Serve(ctx, 0)
	if err != nil {
		return errors.Join(err, s.Close())
	}
	address := net.JoinHostPort(opts.Bind, strconv.Itoa(int(opts.Port)))
	listener, err := quic.Listen(address, quic.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return errors.Join(err, s.Close())
	}
	fmt.Fprintf(out, "every hand is shown at %s\n", inspectorURL)
	opts.Connect = listener.JoinAddress()
	if opts.Bots < game.Players {
		fmt.Fprintf(out, "join with: --connect '%s' --name NAME\n", opts.Connect)
	}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.Run(ctx, listener) })
	for i := range opts.Bots {
		group.Go(func() error { return playAsBot(ctx, opts, i+1, out) })
	}
	return group.Wait()
}

// playAsBot joins the table as a bot. Bots are numbered from 1, and only bot 1 records the game. Bot 1 also
// prints what it sees, unless a person is playing, who could then read the bot's hand.
func playAsBot(ctx context.Context, opts options, number int, out io.Writer) error {
	opts.Name = fmt.Sprint("Bot", number)
	if number > 1 {
		opts.Record = ""
	}
	if number > 1 || opts.Bots < game.Players {
		out = io.Discard
	}
	return play(ctx, opts, out, nil)
}

func hasPlayers(w *world.World) bool {
	for range w.Peers() {
		return true
	}
	return false
}
