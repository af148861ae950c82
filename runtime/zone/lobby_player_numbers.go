package zone

import (
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// playerNumberBlock is how many player numbers a lobby reserves at a time. A restart skips the unused numbers.
const playerNumberBlock = 64

// playerNumbers gives each player a peer number that is unique in the world, even across restarts of the lobby.
// It reserves numbers in blocks, by raising a counter in NATS.
type playerNumbers struct {
	loop *updateLoop
	keys *keyWriter
	// free lists the reserved numbers that no player has yet, in order.
	free []world.Peer
	// reserving is true while the counter is being updated.
	reserving bool
	attempts  throttle
	// counterStored is true once this lobby has written the counter.
	counterStored bool
}

// refill reserves another block of player numbers when half a block or less remains unused.
func (n *playerNumbers) refill() {
	if n.reserving || len(n.free) > playerNumberBlock/2 || !n.attempts.due(n.loop.now, retryEvery) {
		return
	}
	n.reserving = true
	var before record.Counter
	n.keys.update(keyUpdate{
		key:              playersKey,
		neededByJournals: true,
		newValue: func(stored broker.Entry) (value []byte, err error) {
			if stored.Revision != 0 {
				before, err = record.Decode(record.CounterCodec, stored.Value)
			}
			return encodeSummed(record.CounterCodec, record.Counter{Last: before.Last + playerNumberBlock}), err
		},
		onDone: func(written bool) {
			n.reserving = false
			if written {
				n.addBlockAfter(before.Last)
			}
		},
	})
}

func (n *playerNumbers) addBlockAfter(last world.Peer) {
	n.counterStored = true
	for i := range world.Peer(playerNumberBlock) {
		n.free = append(n.free, last+i+1)
	}
}

func (n *playerNumbers) isEmpty() bool { return len(n.free) == 0 }

// peek returns the next free number, which must exist. The number stays free until consume is called.
func (n *playerNumbers) peek() world.Peer { return n.free[0] }

// consume marks the number that peek returns as used.
func (n *playerNumbers) consume() { n.free = n.free[1:] }
