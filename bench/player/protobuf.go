package player

import (
	"errors"

	"github.com/netgen-go/netgen/bench/pb"
)

// vtprotobuf fills each packet from its end, as the generated code writes, so it needs no pass for sizes.
func (w *Workload) vtprotobuf() Codec {
	messages := make([]pb.Player, len(w.players))
	for i := range messages {
		t, m := tupleOf(&w.players[i]), &messages[i]
		m.X, m.Y, m.Z, m.Qx, m.Qy, m.Qz, m.Qw, m.Vx, m.Vy, m.Vz = t.X, t.Y, t.Z, t.QX, t.QY, t.QZ, t.QW, t.VX, t.VY, t.VZ
		m.Yaw, m.Pitch, m.Flags, m.Slot, m.Weapon, m.Tick = t.Yaw, t.Pitch, uint32(t.Flags), int32(t.Slot), t.Weapon, t.Tick
	}
	const room = perPacket * 128
	sent, memory := w.newPackets(), make([]byte, room*len(w.newPackets()))
	var out pb.Player
	return Codec{
		Name: "vtprotobuf",
		Encode: func() (int, error) {
			for p := range sent {
				buf, start := memory[p*room:][:room], room
				for i := first(p+1) - 1; i >= first(p); i-- {
					size, err := messages[i].MarshalToSizedBufferVT(buf[:start])
					if err != nil {
						return 0, err
					}
					start -= size + 1
					buf[start] = byte(size)
				}
				sent[p] = buf[start:]
			}
			return sent.size(), nil
		},
		Decode: func() error {
			for _, buf := range sent {
				for len(buf) > 0 {
					end := 1 + int(buf[0])
					if end > len(buf) {
						return errors.New("a message is cut short")
					}
					out = pb.Player{}
					if err := out.UnmarshalVT(buf[1:end]); err != nil {
						return err
					}
					buf = buf[end:]
				}
			}
			return nil
		},
		Last: func() Tuple {
			return Tuple{
				out.X, out.Y, out.Z, out.Qx, out.Qy, out.Qz, out.Qw, out.Vx, out.Vy, out.Vz,
				out.Yaw, out.Pitch, uint16(out.Flags), int8(out.Slot), out.Weapon, out.Tick,
			}
		},
	}
}
