package main

import (
	"errors"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/memory"
	"github.com/netgen-go/netgen/runtime/world"
)

// rate is the number of ticks in a second, and also of snapshots.
const rate = 30

// match is a server and its clients, connected in memory, in which each tick is a snapshot.
type match struct {
	server   *server.Server
	world    *world.World
	listener memory.Listener
	clients  []*client.Client
	now      time.Time
	// err collects everything that has failed.
	err error
}

func newMatch() *match {
	m := &match{now: time.Unix(1e9, 0)}
	var err error
	config := server.Config{TickRate: rate, SnapshotRate: rate, Budget: 1 << 26, Workers: 1, OnError: m.check}
	m.server, err = server.New(Protocol, config)
	if err != nil {
		panic(err) // the settings are constant
	}
	m.server.Listen(&m.listener)
	m.world = m.server.World()
	return m
}

func (m *match) check(err error) { m.err = errors.Join(m.err, err) }

func (m *match) spawn(parts ...world.Part) world.Entity {
	e, err := m.world.Spawn(world.Server, parts...)
	m.check(err)
	return e
}

// join adds a client, and returns the bytes that it has received once it has the world.
func (m *match) join() int {
	c, err := client.New(Protocol, client.Config{OnError: m.check})
	if err != nil {
		panic(err) // the settings are constant
	}
	ChatLineRPC.Handle(c.World(), func(world.Call, ChatLine) {})
	m.clients = append(m.clients, c)
	c.Connect(&m.listener)
	for c.State() == client.Connecting {
		m.snapshot()
	}
	m.check(c.Err())
	return int(c.Stats().BytesReceived)
}

// cost is what one snapshot took.
type cost struct {
	// bytes is what the first client received.
	bytes  int
	server time.Duration
	// client is the time of the first client's update.
	client time.Duration
}

func (m *match) snapshot() (spent cost) {
	m.now = m.now.Add(time.Second / rate)
	start := time.Now()
	m.server.Tick()
	spent.server = time.Since(start)
	for i, c := range m.clients {
		before := c.Stats().BytesReceived
		start = time.Now()
		c.Update(m.now)
		if i == 0 {
			spent.client = time.Since(start)
			spent.bytes = int(c.Stats().BytesReceived - before)
		}
	}
	return spent
}

// medianCost makes a change before each of several snapshots, and returns the median of each cost.
func (m *match) medianCost(change func()) cost {
	const rounds = 21
	var bytes []int
	var serverTimes, clientTimes []time.Duration
	for range rounds {
		change()
		spent := m.snapshot()
		bytes = append(bytes, spent.bytes)
		serverTimes = append(serverTimes, spent.server)
		clientTimes = append(clientTimes, spent.client)
	}
	return cost{bytes: median(bytes), server: median(serverTimes), client: median(clientTimes)}
}

func median[T int | time.Duration](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}
