package zone

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// Status is the lobby's latest knowledge of which zones have a server.
type Status struct {
	// Zones has one entry for each zone, in the same order as [LobbyConfig.Zones].
	Zones []ZoneStatus
	// Spares counts the servers that wait for a zone.
	Spares int
	// Open is true while the lobby admits players.
	Open bool
}

// ZoneStatus is one zone's part of a [Status].
type ZoneStatus struct {
	Name string
	// Address is the address of the zone's server. It is empty while the zone has no server that is ready.
	Address string
	// Epoch is higher for each new server of the zone. It is 0 while Address is empty.
	Epoch uint64
	// Peer identifies the zone's server in the lobby's world, to which each zone server connects as a client.
	Peer world.Peer
}

// Lobby gives zones to servers and tickets to players. All that a Lobby knows is
// in NATS, so it can be restarted at any time. A Lobby belongs to one goroutine.
type Lobby struct {
	loop *updateLoop
	// game runs the lobby's own world.
	game *server.Server
	// address is where players and zone servers reach the lobby.
	address string
	// polls spaces out the reads from NATS.
	polls throttle

	worldRecord *worldRecord
	numbers     *playerNumbers
	leases      *leaseTable
	granter     *granter
	door        *lobbyDoor
	// unsubscribe ends the subscription to the applications of spares.
	unsubscribe func()
}

// NewLobby starts to listen, and returns a lobby for a generated protocol.
func NewLobby(p *world.Protocol, config LobbyConfig) (*Lobby, error) {
	config.Zones = slices.Clone(config.Zones)
	config.setDefaults()
	if err := config.validate(); err != nil {
		return nil, fmt.Errorf("lobby config: %w", err)
	}
	door := &lobbyDoor{} // The game server needs the door first, and the door's fields need the game server.
	game, err := server.New(p, server.Config{
		TickRate:     config.TickRate,
		SnapshotRate: config.SnapshotRate,
		MaxPeers:     maxZones,
		Timeout:      lobbyTimeout,
		Door:         door,
		Setup:        config.Setup,
		Step:         config.Step,
		OnError:      config.OnError,
	})
	if err != nil {
		return nil, err
	}
	listener, address, err := listen(config.Network)
	if err != nil {
		return nil, errors.Join(err, game.Close())
	}
	game.Listen(listener)

	loop := newUpdateLoop(config.Broker, config.OnError)
	core := hooks.Of(game.World())
	terms := config.terms(p, int32(core.Clock().TickRate))
	keys := &keyWriter{loop: loop, firstZoneName: config.Zones[0].Name}
	l := &Lobby{
		loop:        loop,
		game:        game,
		address:     address,
		worldRecord: &worldRecord{loop: loop, keys: keys, terms: terms, lobbyAddress: address},
		numbers:     &playerNumbers{loop: loop, keys: keys},
		leases:      newLeaseTable(loop, terms),
		door:        door,
	}
	l.granter = &granter{
		loop:        loop,
		core:        core,
		terms:       terms,
		worldRecord: l.worldRecord,
		numbers:     l.numbers,
		leases:      l.leases,
		spares:      map[string]time.Time{},
	}
	*door = lobbyDoor{
		config:      &config,
		loop:        loop,
		core:        core,
		worldRecord: l.worldRecord,
		numbers:     l.numbers,
		leases:      l.leases,
	}
	l.unsubscribe = loop.broker.Subscribe(lobbySubject, l.granter.handleApplication)
	return l, nil
}

// Address returns the address that players give to [Dialer].
func (l *Lobby) Address() string { return l.address }

// World returns the lobby's own world. That world is not stored.
func (l *Lobby) World() *world.World { return l.game.World() }

// Status returns which zones have a server.
func (l *Lobby) Status() Status {
	status := Status{Spares: len(l.granter.spares), Open: l.door.checkOpen() == nil}
	for _, zone := range l.leases.zones {
		place := l.leases.placeOf(zone.number)
		status.Zones = append(status.Zones, ZoneStatus{
			Name:    zone.name,
			Address: place.Address,
			Epoch:   place.Epoch,
			Peer:    peerOfZone(zone.number),
		})
	}
	return status
}

// peerOfZone returns the peer number that a zone's server has as a client of the lobby's world.
func peerOfZone(zone uint16) world.Peer { return world.Peer(zone) + 1 }

// Run updates the lobby in real time until ctx is done, and then closes the lobby. While Run runs, only Run's goroutine
// may use the lobby's world. From any other goroutine, use [world.World.Post].
func (l *Lobby) Run(ctx context.Context) error {
	if ctx == nil {
		return errNilContext
	}
	stop := func() { l.loop.err = server.ErrClosed }
	err := runInRealTime(ctx, l.loop.broker, l, stop)
	return errors.Join(err, l.Close())
}

func (l *Lobby) setParked(asleep bool) { hooks.Of(l.World()).SetParked(asleep) }

// Update does what is due, and returns when to call Update again. After an error the lobby has ended.
func (l *Lobby) Update(now time.Time) (next time.Time, err error) {
	l.loop.setTime(now)
	if l.loop.err == nil {
		l.loop.broker.Poll()
	}
	if l.loop.err != nil {
		return now, l.loop.err
	}
	if l.polls.due(l.loop.now, renewEvery) {
		l.worldRecord.update()
		l.granter.forgetSilentSpares()
		l.leases.readAll()
	}
	if l.worldRecord.isStored() {
		l.numbers.refill()
	}
	return l.game.Update(now), nil
}

// Close stops listening. Play in the zones goes on.
func (l *Lobby) Close() error {
	l.unsubscribe()
	l.loop.markClosed()
	return l.game.Close()
}
