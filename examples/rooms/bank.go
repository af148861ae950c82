package main

import (
	"github.com/netgen-go/netgen/examples/rooms/game"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

// account is the data that is kept about each player. The server has no Auth, so an account belongs to whoever sends
// the same credential, which is a random ID that the player's device has made up.
type account struct {
	// Total counts the coins that the player has banked in every round.
	Total uint32
}

// bank keeps the players' coins from one match to the next.
type bank struct{ accounts room.Data[account] }

// deposit moves the coins that a player carries into the player's account, and returns the account's total.
func (b *bank) deposit(s *session.Session, player world.Peer) (total uint32) {
	saved := b.accounts.Of(s, player)
	if _, purse := game.PurseChannel.OwnedBy(s.World(), player); purse != nil {
		saved.Total += uint32(purse.Carried)
		purse.Carried = 0
	}
	return saved.Total
}

// depositAndSave answers a player's request to bank their coins. It replies once the new total is durable.
func (b *bank) depositAndSave(s *session.Session, player world.Peer, reply world.Reply[game.Banked]) {
	total := b.deposit(s, player)
	b.accounts.Save(s, player).Then(func(_ struct{}, err error) {
		if err != nil {
			reply.Fail(world.Refuse("your coins could not be saved yet"))
			return
		}
		if _, purse := game.PurseChannel.OwnedBy(s.World(), player); purse != nil {
			purse.Saved = max(purse.Saved, total)
		}
		_ = reply.Send(game.Banked{Total: total}) // The player may have left.
	})
}
