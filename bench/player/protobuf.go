package player

import (
	"errors"

	"github.com/netgen-go/netgen/bench/pb"
)

// vtprotobuf returns the codec for protobuf. The generated code writes a message backwards, so each packet is filled
// from its end, which avoids a separate pass to compute sizes.
func (w *Workload) vtprotobuf() Codec {
	messages := make([]pb.Player, len(w.players))
	for i := range messages {
		t := tupleOf(&w.players[i])
		messages[i] = pb.Player{
			X: t.X, Y: t.Y, Z: t.Z,
			Qx: t.QX, Qy: t.QY, Qz: t.QZ, Qw: t.QW,
			Vx: t.VX, Vy: t.VY, Vz: t.VZ,
			Yaw: t.Yaw, Pitch: t.Pitch,
			Flags: uint32(t.Flags), Slot: int32(t.Slot), Weapon: t.Weapon, Tick: t.Tick,
		}
	}
	const room = perPacket * 128
	sent := w.newPackets()
	memory := make([]byte, room*len(w.newPackets()))
	var out pb.Player
	return Codec{
		Name: "vtprotobuf",
		Encode: func() (int, error) {
			for p := range sent {
				buf := memory[p*room:][:room]
				start := room
				for i := firstInPacket(p+1) - 1; i >= firstInPacket(p); i-- {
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
				X: out.X, Y: out.Y, Z: out.Z,
				QX: out.Qx, QY: out.Qy, QZ: out.Qz, QW: out.Qw,
				VX: out.Vx, VY: out.Vy, VZ: out.Vz,
				Yaw: out.Yaw, Pitch: out.Pitch,
				Flags: uint16(out.Flags), Slot: int8(out.Slot), Weapon: out.Weapon, Tick: out.Tick,
			}
		},
	}
}
