package player

import "github.com/netgen-go/netgen/runtime/wire"

const (
	lanes = 16
	// packetBytes is room for the worst case of every player.
	packetBytes = perPacket*64 + wire.Slack
)

// history is the lanes of every player, as a server keeps them.
type history []uint32

func (w *Workload) history() history {
	h := make(history, lanes*len(w.players))
	for i := range w.players {
		netgenPlayer_pack(&wire.Packer{}, &wire.State{Lanes: h.at(i)}, &w.players[i])
	}
	return h
}

func (h history) at(i int) []uint32 { return h[lanes*i : lanes*i+lanes : lanes*i+lanes] }

// before returns the baseline of player i.
func (h history) before(i int) wire.Baseline {
	return wire.Baseline{New: h.at(i - 1), Old: h.at(i - 2), Slope: wire.SlopeOf(0, 1, 2)}
}

func (w *Workload) netgenPackets() packets {
	sent := w.newPackets()
	for p := range sent {
		sent[p] = make([]byte, packetBytes)
	}
	return sent
}

// netgenLanes does a server's work for each client, and a client's for each record.
func (w *Workload) netgenLanes() Codec {
	h, sent := w.history(), w.netgenPackets()
	out := wire.State{Lanes: make([]uint32, lanes)}
	return Codec{
		Name: "netgen, from and to lanes",
		Encode: func() (int, error) {
			var cur wire.State
			for p := range sent {
				writer := wire.WriterOn(sent[p][:packetBytes])
				base := h.before(first(p))
				for i := first(p); i < first(p+1); i++ {
					cur.Lanes = h.at(i)
					netgenPlayer_encode(&writer, &cur, &base, wire.Whole)
					base.Old, base.New = base.New, cur.Lanes
				}
				sent[p] = writer.Bytes()
			}
			return sent.size(), nil
		},
		Decode: func() error {
			for p, buf := range sent {
				reader := wire.ReaderOn(buf)
				base := h.before(first(p))
				for i := first(p); i < first(p+1); i++ {
					if netgenPlayer_decode(&reader, &out, &base, wire.Whole); reader.Err() != nil {
						return reader.Err()
					}
					base.Old, base.New = base.New, h.at(i)
				}
			}
			return nil
		},
		Last: func() Tuple {
			var v Player
			_ = netgenPlayer_unpack(&v, &out, wire.Whole) // a fixed layout cannot fail
			return tupleOf(&v)
		},
	}
}

// netgenStructs adds the quantising on one side and its inverse on the other.
func (w *Workload) netgenStructs() Codec {
	h, sent := w.history(), w.netgenPackets()
	state := wire.State{Lanes: make([]uint32, lanes)}
	var packer wire.Packer
	var out Player
	return Codec{
		Name: "netgen, struct to struct",
		Encode: func() (int, error) {
			for p := range sent {
				writer := wire.WriterOn(sent[p][:packetBytes])
				base := h.before(first(p))
				for i := first(p); i < first(p+1); i++ {
					netgenPlayer_pack(&packer, &state, &w.players[i])
					netgenPlayer_encode(&writer, &state, &base, wire.Whole)
					base.Old, base.New = base.New, h.at(i)
				}
				sent[p] = writer.Bytes()
			}
			return sent.size(), packer.Err()
		},
		Decode: func() error {
			for p, buf := range sent {
				reader := wire.ReaderOn(buf)
				base := h.before(first(p))
				for i := first(p); i < first(p+1); i++ {
					if netgenPlayer_decode(&reader, &state, &base, wire.Whole); reader.Err() != nil {
						return reader.Err()
					}
					if err := netgenPlayer_unpack(&out, &state, wire.Whole); err != nil {
						return err
					}
					base.Old, base.New = base.New, h.at(i)
				}
			}
			return nil
		},
		Last: func() Tuple { return tupleOf(&out) },
	}
}
