package player

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/examples/replay/trace"
)

// perPacket is how many players are encoded into one packet.
const perPacket = 64

// Workload is a sequence of player samples to encode. netgen encodes each sample against the two samples before it, so
// the first two samples serve only as baselines.
type Workload struct {
	players []Player
}

// NewWorkload lists all of one player's samples in a trace, then all of the next player's, and so on. Traces have no
// weapons, so each player is made to switch weapon every ten seconds.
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
	if len(samples) < firstInPacket(1) {
		return nil, fmt.Errorf("it has %d rows of players, and timing needs %d", len(samples), firstInPacket(1))
	}
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(a.ID, b.ID) })

	// Keep the two baseline samples and a whole number of packets.
	leftOver := (len(samples) - 2) % perPacket
	w := &Workload{}
	for _, s := range samples[:len(samples)-leftOver] {
		slot := (int(s.ID) + s.tick/200) % 4
		w.players = append(w.players, Player{
			Pos:    vec(s.Pos),
			Rot:    Quat{X: float32(s.Rot[0]), Y: float32(s.Rot[1]), Z: float32(s.Rot[2]), W: float32(s.Rot[3])},
			Vel:    vec(s.Vel),
			Yaw:    float32(s.Yaw),
			Pitch:  float32(s.Pitch),
			Flags:  uint16(s.Flags),
			Slot:   int8(slot),
			Weapon: int32(uint32(slot+1) * 0x9e3779b9),
			Tick:   uint32(s.tick),
		})
	}
	return w, nil
}

func vec(v [3]float64) Vec3 { return Vec3{float32(v[0]), float32(v[1]), float32(v[2])} }

// Len is how many players one pass of a [Codec] handles.
func (w *Workload) Len() int { return len(w.players) - 2 }

// Codec is one serialiser, set up for a workload.
type Codec struct {
	Name string
	// Encode encodes the whole workload, and returns the encoded size.
	Encode func() (bytes int, err error)
	// Decode decodes everything that the last call of Encode wrote.
	Decode func() error
	// Last returns the last player that Decode read.
	Last func() Tuple
}

// Codecs returns every serialiser to compare. The first is msgp, and the second is netgen from and to lanes.
func (w *Workload) Codecs() []Codec {
	return []Codec{w.msgp(), w.netgenLanes(), w.netgenStructs(), w.vtprotobuf(), w.gob()}
}

// packets holds one buffer for every perPacket players.
type packets [][]byte

func (w *Workload) newPackets() packets { return make(packets, w.Len()/perPacket) }

// firstInPacket returns the index of the first player in packet p.
func firstInPacket(p int) int { return 2 + p*perPacket }

func (ps packets) size() int {
	total := 0
	for _, p := range ps {
		total += len(p)
	}
	return total
}

// Players returns the workload's samples, in which each player's samples are consecutive.
func (w *Workload) Players() []Player { return w.players }

// Synthetic returns the workload of a synthetic trace.
func Synthetic(cars, ticks int) *Workload {
	w, _ := NewWorkload(trace.Synthetic(cars, max(ticks, firstInPacket(1)), 1)) // The trace is long enough to succeed.
	return w
}
