package player

import "github.com/netgen-go/netgen/runtime/wire"

const (
	// lanes is the number of lanes in a quantised Player.
	lanes = 16
	// packetBytes has room for a packet in which every player has its largest encoding.
	packetBytes = perPacket*64 + wire.Slack
)

// history holds every player's quantised lanes, one player after another, as a server would store them.
type history []uint32

func (w *Workload) history() history {
	h := make(history, lanes*len(w.players))
	for i := range w.players {
		netgenPlayer_pack(&wire.Packer{}, &wire.State{Lanes: h.at(i)}, &w.players[i])
	}
	return h
}

func (h history) at(i int) []uint32 { return h[lanes*i : lanes*i+lanes : lanes*i+lanes] }

// baselineOf returns the baseline of player i, which consists of the two samples before it.
func (h history) baselineOf(i int) wire.Baseline {
	return wire.Baseline{New: h.at(i - 1), Old: h.at(i - 2), Slope: wire.SlopeOf(0, 1, 2)}
}

func (w *Workload) netgenPackets() packets {
	sent := w.newPackets()
	for p := range sent {
		sent[p] = make([]byte, packetBytes)
	}
	return sent
}

// netgenLanes returns the codec that encodes from lanes and decodes to lanes. This is the work that a server repeats
// for each client, and that a client does for each record.
func (w *Workload) netgenLanes() Codec {
	h := w.history()
	sent := w.netgenPackets()
	out := wire.State{Lanes: make([]uint32, lanes)}
	return Codec{
		Name: "netgen, from and to lanes",
		Encode: func() (int, error) {
			var cur wire.State
			for p := range sent {
				writer := wire.WriterOn(sent[p][:packetBytes])
				base := h.baselineOf(firstInPacket(p))
				for i := firstInPacket(p); i < firstInPacket(p+1); i++ {
					cur.Lanes = h.at(i)
					netgenPlayer_encode(&writer, &cur, &base, wire.Whole)
					base.Old = base.New
					base.New = cur.Lanes
				}
				sent[p] = writer.Bytes()
			}
			return sent.size(), nil
		},
		Decode: func() error {
			for p, buf := range sent {
				reader := wire.ReaderOn(buf)
				base := h.baselineOf(firstInPacket(p))
				for i := firstInPacket(p); i < firstInPacket(p+1); i++ {
					netgenPlayer_decode(&reader, &out, &base, wire.Whole)
					if reader.Err() != nil {
						return reader.Err()
					}
					base.Old = base.New
					base.New = h.at(i)
				}
			}
			return nil
		},
		Last: func() Tuple {
			var v Player
			_ = netgenPlayer_unpack(&v, &out, wire.Whole) // Unpacking cannot fail for a struct with no blobs.
			return tupleOf(&v)
		},
	}
}

// netgenStructs returns a codec like netgenLanes that also quantises each struct before encoding, and rebuilds the
// struct after decoding.
func (w *Workload) netgenStructs() Codec {
	h := w.history()
	sent := w.netgenPackets()
	state := wire.State{Lanes: make([]uint32, lanes)}
	var packer wire.Packer
	var out Player
	return Codec{
		Name: "netgen, struct to struct",
		Encode: func() (int, error) {
			for p := range sent {
				writer := wire.WriterOn(sent[p][:packetBytes])
				base := h.baselineOf(firstInPacket(p))
				for i := firstInPacket(p); i < firstInPacket(p+1); i++ {
					netgenPlayer_pack(&packer, &state, &w.players[i])
					netgenPlayer_encode(&writer, &state, &base, wire.Whole)
					base.Old = base.New
					base.New = h.at(i)
				}
				sent[p] = writer.Bytes()
			}
			return sent.size(), packer.Err()
		},
		Decode: func() error {
			for p, buf := range sent {
				reader := wire.ReaderOn(buf)
				base := h.baselineOf(firstInPacket(p))
				for i := firstInPacket(p); i < firstInPacket(p+1); i++ {
					netgenPlayer_decode(&reader, &state, &base, wire.Whole)
					if reader.Err() != nil {
						return reader.Err()
					}
					if err := netgenPlayer_unpack(&out, &state, wire.Whole); err != nil {
						return err
					}
					base.Old = base.New
					base.New = h.at(i)
				}
			}
			return nil
		},
		Last: func() Tuple { return tupleOf(&out) },
	}
}
