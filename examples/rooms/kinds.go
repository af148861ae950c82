package main

import (
	"time"

	"github.com/netgen-go/netgen/examples/rooms/game"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

// rejoinWindow is how long a room keeps the seat of a player who has lost their connection or reloaded their page.
const rejoinWindow = 20 * time.Second

// rules connects the game to its rooms. Every room shares one value, so it holds no state of a match.
type rules struct {
	// round is how long a round lasts.
	round time.Duration
	// step is the game's Step function.
	step func(s *session.Session)
	bank bank
}

func newRules(round time.Duration) *rules {
	return &rules{round: round, step: step}
}

// config returns the settings of a server of rooms, apart from its storage.
func (r *rules) config() room.Config {
	coins := session.Game{Protocol: game.Protocol, Server: r.serverConfig}
	options := session.Options{RejoinWindow: rejoinWindow}
	scramble := room.Kind{
		Name:    game.Scramble,
		Game:    coins,
		Seats:   game.ScrambleSeats,
		Session: options,
		Queue:   room.QueueRules{Fewest: 2, Patience: 3 * time.Second},
		OnMoved: func(s *session.Session) error {
			game.IndexCoins(s.World())
			return nil
		},
	}
	// A duel has no OnMoved, so a server that is draining waits for its duels to end.
	duel := room.Kind{Name: game.Duel, Game: coins, Seats: game.DuelSeats, Session: options}
	return room.Config{Kinds: []room.Kind{scramble, duel}, Data: &r.bank.accounts}
}

// serverConfig returns the callbacks of one room.
func (r *rules) serverConfig(s *session.Session) server.Config {
	return server.Config{
		TickRate:     game.TickRate,
		SnapshotRate: game.TickRate / 2,
		Setup: func(w *world.World) error {
			game.BankRPC.HandleAsync(w, func(call world.Call, _ game.Bank, reply world.Reply[game.Banked]) {
				r.bank.depositAndSave(s, call.From, reply)
			})
			return game.Setup(w, uint32(r.round.Seconds()*game.TickRate))
		},
		OnJoin: func(w *world.World, player world.Peer) error {
			return game.Join(w, player, r.bank.accounts.Of(s, player).Total)
		},
		// The server saves a player's data after OnLeave.
		OnLeave: func(_ *world.World, player world.Peer, _ error) { r.bank.deposit(s, player) },
		Step:    func(*world.World) { r.step(s) },
	}
}

// step runs one tick of a room. It locks the room when play stops, and ends the room once the scores have been shown.
func step(s *session.Session) {
	w := s.World()
	round := game.RoundChannel.Get(w.Root())
	wasOver := round.Over
	game.Step(w)
	if round.Over && !wasOver {
		room.Of(s).SetLocked(true)
	}
	if round.IsFinished() {
		_ = s.End(game.Farewell) // End fails only on a guest.
	}
}
