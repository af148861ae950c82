package main

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/netgen-go/netgen/internal/conformance/matches/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

// lastServerID is above the ID of every entity that a server has made, and below that of every predicted spawn.
const lastServerID = 1 << 52

// describer turns one channel's values into rows.
type describer interface {
	describe(e world.Entity) []row
	watch(w *world.World, note func(row))
}

// codec is the generated codec of a T.
type codec[T any] interface {
	AppendDelta(buf []byte, base, v *T) ([]byte, error)
}

// channel is the describer of a channel of T.
type channel[T any] struct {
	name    string
	channel *world.Channel[T]
	codec   codec[T]
	// numbers lists the fields of a smoothed channel's value. It is nil for any other channel.
	numbers func(*T) []float32
}

func describers() []describer {
	return []describer{
		channel[game.Hero]{"Hero", game.HeroChannel, game.HeroCodec, func(v *game.Hero) []float32 {
			return []float32{v.X, v.Speed, float32(v.Shots), float32(v.Fuel)}
		}},
		channel[game.Dart]{"Dart", game.DartChannel, game.DartCodec, func(v *game.Dart) []float32 {
			return []float32{v.X, float32(v.Life)}
		}},
		channel[game.Pose]{"Pose", game.PoseChannel, game.PoseCodec, func(v *game.Pose) []float32 {
			return append([]float32{v.Pos.X, v.Pos.Y, v.Yaw, float32(v.Frame), v.Zoom, v.Heat}, v.Rot[:]...)
		}},
		channel[game.Drift]{"Drift", game.DriftChannel, game.DriftCodec, func(v *game.Drift) []float32 {
			return []float32{v.X}
		}},
		channel[game.Seat]{"Seat", game.SeatChannel, game.SeatCodec, func(v *game.Seat) []float32 {
			return []float32{v.X}
		}},
		channel[game.Token]{"Token", game.TokenChannel, game.TokenCodec, func(v *game.Token) []float32 {
			return []float32{v.X}
		}},
		channel[game.Board]{"Board", game.BoardChannel, game.BoardCodec, func(v *game.Board) []float32 {
			return []float32{v.X, float32(v.Code)}
		}},
		channel[game.Loadout]{"Loadout", game.LoadoutChannel, game.LoadoutCodec, nil},
		channel[game.Score]{"Score", game.ScoreChannel, game.ScoreCodec, nil},
		channel[game.Bag]{"Bag", game.BagChannel, game.BagCodec, nil},
	}
}

// digest returns the FNV-1a hash of a value's encoding, or "-" for no value.
func (c channel[T]) digest(v *T) string {
	if v == nil {
		return "-"
	}
	encoded, err := c.codec.AppendDelta(nil, nil, v)
	must(err)
	hash := fnv.New32a()
	hash.Write(encoded)
	return fmt.Sprint(hash.Sum32())
}

func (c channel[T]) describe(e world.Entity) []row {
	live := c.channel.Get(e)
	if live == nil {
		return nil
	}
	latest, _ := c.channel.Latest(e)
	view := c.channel.View(e)
	held := rowOf(c.name, nameOf(e), c.digest(live), c.digest(&latest), view != nil)
	if c.numbers != nil && view != nil {
		held = held.with(c.numbers(view)...)
	}
	return []row{held}
}

func (c channel[T]) watch(w *world.World, note func(row)) {
	c.channel.Watch(w, func(e world.Entity, old, cur *T) {
		note(rowOf(c.name, nameOf(e), c.digest(old), c.digest(cur)))
	})
}

// rowOf returns a row whose text is some words and whole numbers, with spaces between them.
func rowOf(words ...any) row { return row{Text: strings.TrimSuffix(fmt.Sprintln(words...), "\n")} }

func (r row) with(numbers ...float32) row {
	for _, n := range numbers {
		r.Numbers = append(r.Numbers, math.Round(float64(n)*1e4)/1e4)
	}
	return r
}

// nameOf returns an entity's ID. Each client numbers its predicted spawns in its own way, so they have no name.
func nameOf(e world.Entity) string {
	if e.ID() > lastServerID {
		return "new"
	}
	return fmt.Sprint(uint64(e.ID()))
}

// codeOf returns the code of an error, or "-" for no error.
func codeOf(err error) string {
	if err == nil {
		return "-"
	}
	code, _ := errors.AsType[protocol.Code](err)
	return string(code)
}

// describeClient returns the state that another client must hold.
func describeClient(c *client.Client) []row {
	w := c.World()
	stats := c.Stats()
	milliseconds := func(d time.Duration) float32 { return float32(d.Seconds() * 1000) }
	rows := []row{
		rowOf("client", c.State(), codeOf(c.Err()), uint64(w.Local()), uint64(w.Tick())),
		rowOf("counts", stats.Datagrams, stats.Records, stats.Late, stats.Malformed, stats.Rollbacks, stats.Replayed),
		rowOf("times").with(milliseconds(stats.RoundTrip), milliseconds(stats.Cushion), milliseconds(stats.Delay)),
	}
	for peer := range w.Peers() {
		rows = append(rows, rowOf("peer", uint64(peer)))
	}
	channels := describers()
	for _, e := range slices.Collect(w.Entities()) {
		owner, prefab := uint64(e.Owner()), uint32(e.Prefab())
		rows = append(rows, rowOf("entity", nameOf(e), owner, nameOf(e.Parent()), prefab, e.Predicted()))
		for _, c := range channels {
			rows = append(rows, c.describe(e)...)
		}
	}
	return rows
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
