package player

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/examples/replay/trace"
)

// perPacket is how many players share a buffer.
const perPacket = 64

// Workload is a run of players, each sent against the two before it.
type Workload struct {
	players []Player
}

// NewWorkload follows each player of a trace in turn. Traces have no weapons,
// so each player switches weapon every ten seconds.
func NewWorkload(t *trace.Trace) (*Workload, error) {
	type sample struct {
		trace.Row
		tick int
	}
	var samples []sample
	for tick, rows := range t.Players().Ticks {
		for _, row := range rows {
			samples = append(samples, sample{row, tick})
		}
	}
	if len(samples) < first(1) {
		return nil, fmt.Errorf("it has %d rows of players, and timing needs %d", len(samples), first(1))
	}
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(a.ID, b.ID) })
	w := &Workload{}
	for _, s := range samples[:len(samples)-(len(samples)-2)%perPacket] {
		slot := (int(s.ID) + s.tick/200) % 4
		w.players = append(w.players, Player{
			Pos: vec(s.Pos), Vel: vec(s.Vel), Yaw: float32(s.Yaw), Pitch: float32(s.Pitch),
			Rot:   Quat{float32(s.Rot[0]), float32(s.Rot[1]), float32(s.Rot[2]), float32(s.Rot[3])},
			Flags: uint16(s.Flags), Slot: int8(slot), Weapon: int32(uint32(slot+1) * 0x9e3779b9), Tick: uint32(s.tick),
		})
	}
	return w, nil
}

func vec(v [3]float64) Vec3 { return Vec3{float32(v[0]), float32(v[1]), float32(v[2])} }

// Len is how many players one pass of a [Codec] handles.
func (w *Workload) Len() int { return len(w.players) - 2 }

// Codec is one way to send a workload. Each function makes one pass, and Decode
// reads what Encode last wrote.
type Codec struct {
	Name   string
	Encode func() (bytes int, err error)
	Decode func() error
	// Last returns the last player that Decode read.
	Last func() Tuple
}

// Codecs returns every contender, msgp first.
func (w *Workload) Codecs() []Codec {
	return []Codec{w.msgp(), w.netgenLanes(), w.netgenStructs(), w.vtprotobuf(), w.gob()}
}

// packets holds one buffer for every perPacket players.
type packets [][]byte

func (w *Workload) newPackets() packets { return make(packets, w.Len()/perPacket) }

// first returns the index of the first player in packet p.
func first(p int) int { return 2 + p*perPacket }

func (ps packets) size() int {
	total := 0
	for _, p := range ps {
		total += len(p)
	}
	return total
}

// Players returns every sample, one player's after another's.
func (w *Workload) Players() []Player { return w.players }

// Synthetic returns the workload of a synthetic trace.
func Synthetic(cars, ticks int) *Workload {
	w, _ := NewWorkload(trace.Synthetic(cars, max(ticks, first(1)), 1)) // it is long enough
	return w
}
