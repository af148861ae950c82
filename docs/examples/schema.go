package examples

import "github.com/netgen-go/netgen/runtime/world"

// Hero holds the score and the health of one character.
//
//net:channel
type Hero struct {
	Score  int32
	Health uint8 `net:"max=100"`
}

// Ship has a codec, and is not replicated on entities.
//
//net:sync
type Ship struct {
	X, Y    float32 `net:"step=0.01,min=-500,max=500"`
	Heading float32 `net:"angle=360,step=0.5"`
	Hull    uint8   `net:"max=100"`
	Sprite  string  `net:"-"`
}

// Outfit is chosen by the player who owns the entity.
//
//net:channel ownership=owner
type Outfit struct {
	Hat uint8 `net:"max=9"`
}

// Seat is one player's place at a card table.
//
//net:channel
type Seat struct {
	CardCount uint8
	Hand      []uint8 `net:"owner,len=5,max=51"`
}

// PlayCard asks the server to play a card from the caller's hand.
//
//net:rpc reply=Played rate=10
type PlayCard struct {
	Card uint8 `net:"max=51"`
}

// Played is the reply to [PlayCard].
type Played struct{ CardsLeft uint8 }

// Say is a chat line from a client.
//
//net:rpc rate=2
type Say struct {
	Text string `net:"len=200,nonzero"`
}

// Said is a chat line that the server passes on to every player.
//
//net:rpc to=clients
type Said struct {
	From world.Peer
	Text string `net:"len=200"`
}

// Pit is the base of [Digging]: the depth that all earlier events add up to.
//
//net:rpc to=clients
type Pit struct{ Depth int32 }

// Dig is an event of [Digging].
//
//net:rpc to=clients
type Dig struct{ Amount int32 }

// Digging is a retained log of changes to the ground.
var Digging = world.NewLog(PitRPC, DigRPC)
