package zone

import (
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
)

// lobbyTimeout is how long the connection between a zone server and the lobby may be silent before it is dropped.
const lobbyTimeout = 10 * time.Second

// lobbyConnection keeps a zone server connected to the lobby's world as a client, for the game's RPCs and channels.
type lobbyConnection struct {
	loop    *updateLoop
	network session.Network
	client  *client.Client
	// address is the lobby's address as it was last read from NATS.
	address string
	// dialedAddress is the address that the client last dialed.
	dialedAddress string
	lookUps       throttle
	dials         throttle
}

func newLobbyConnection(p *world.Protocol, loop *updateLoop, config *Config) (*lobbyConnection, error) {
	lobbyClient, err := client.New(p, client.Config{Timeout: lobbyTimeout, OnError: config.Game.OnError})
	if err != nil {
		return nil, err
	}
	return &lobbyConnection{loop: loop, network: config.Network, client: lobbyClient}, nil
}

func (c *lobbyConnection) update(zone *assignment) {
	now := c.loop.now
	if c.lookUps.due(now, lookUpEvery) {
		c.loop.broker.Get(lobbyKey, c.setAddress)
	}
	needsDial := c.address != c.dialedAddress || c.client.State() == client.Disconnected
	if needsDial && c.dials.due(now, renewEvery) {
		token := serverToken{Header: sign.Header("", now, ticketLife), Zone: zone.number, Epoch: zone.epoch}
		signed, err := zone.key.Sign(token)
		if err != nil {
			c.loop.report("signing in to the lobby", err)
			return
		}
		c.dial(signed)
	}
	c.client.Update(now)
}

func (c *lobbyConnection) setAddress(stored broker.Entry, err error) {
	if err == nil && len(stored.Value) <= maxAddress {
		c.address = string(stored.Value)
	}
}

func (c *lobbyConnection) dial(signedToken string) {
	c.dialedAddress = c.address
	dialer, err := dialSafely(c.network.Dial, c.address)
	if err != nil {
		c.loop.report("dialing the lobby", err)
	}
	c.client.Reconnect(dialer, serveVerb+" "+signedToken)
}
