// Package size counts the bytes that netgen and other serialisers need to send a movement trace. All of them send
// positions in steps of 2 mm, and yaw and pitch in steps of 0.1 degree.
//
//net:layer adapter
package size

import (
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/netgen-go/netgen/examples/replay/trace"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

//go:generate go tool netgen

// Mover is a row of a trace.
//
//net:channel
type Mover struct {
	Pos   [3]float64 `net:"step=0.002,min=-32768,max=32768"`
	Yaw   float64    `net:"angle=360,step=0.1"`
	Pitch float64    `net:"angle=360,min=-180,step=0.1"`
}

// SmoothMover is a [Mover] with the tag smooth.
//
//net:channel
type SmoothMover struct {
	Pos   [3]float64 `net:"step=0.002,min=-32768,max=32768,smooth"`
	Yaw   float64    `net:"angle=360,step=0.1,smooth"`
	Pitch float64    `net:"angle=360,min=-180,step=0.1,smooth"`
}

// steps holds a row's x, y, z, yaw and pitch as whole numbers of steps. The other serialisers are given rows in this
// form.
type steps [5]int32

const (
	// firstAngle is the index of yaw in steps. The elements from this index on are angles.
	firstAngle   = 3
	stepsPerTurn = 3600
)

func stepsOf(row trace.Row) (s steps) {
	for axis, v := range row.Pos {
		s[axis] = int32(math.Round(v * 500))
	}
	for i, degrees := range [...]float64{row.Yaw, row.Pitch} {
		s[firstAngle+i] = (int32(math.Round(degrees*10))%stepsPerTurn + stepsPerTurn) % stepsPerTurn
	}
	return s
}

// Netgen returns the total bytes that a server sends to a real client for a trace, including headers and the handshake.
// It sends each row in the given channel.
func Netgen[T Mover | SmoothMover](
	channel *world.Channel[T], movement *trace.Trace, roundTrip time.Duration,
) (bytes int, failures error) {
	const rate = 20
	report := func(err error) { failures = errors.Join(failures, err) }
	s, err := server.New(Protocol, server.Config{TickRate: rate, SnapshotRate: rate, Budget: 1 << 20, OnError: report})
	if err != nil {
		return 0, err
	}
	c, err := client.New(Protocol, client.Config{OnError: report})
	if err != nil {
		return 0, err
	}

	network := nettest.New(s, 1)
	movers := map[int64]world.Entity{}
	network.Join(c, nettest.Link{Delay: roundTrip / 2})
	report(network.Until(time.Minute, func() bool { return c.State() == client.Connected }))
	for _, rows := range movement.Ticks {
		absent := maps.Clone(movers)
		for _, row := range rows {
			mover := T(Mover{Pos: row.Pos, Yaw: row.Yaw, Pitch: row.Pitch})
			delete(absent, row.ID)
			if movers[row.ID].Alive() {
				*channel.Get(movers[row.ID]) = mover
				continue
			}
			movers[row.ID], err = s.World().Spawn(world.Server, channel.With(mover))
			report(err)
		}
		for _, id := range slices.Sorted(maps.Keys(absent)) {
			report(absent[id].Despawn())
			delete(movers, id)
		}
		network.Advance(time.Second / rate)
	}
	report(network.Settle())
	return int(s.Stats().BytesSent), failures
}
