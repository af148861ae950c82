package player

//msgp:tuple Tuple

// Tuple is a [Player] in the form that msgp is fastest at: flat, and without field names.
type Tuple struct {
	X, Y, Z        float32
	QX, QY, QZ, QW float32
	VX, VY, VZ     float32
	Yaw, Pitch     float32
	Flags          uint16
	Slot           int8
	Weapon         int32
	Tick           uint32
}

func tupleOf(p *Player) Tuple {
	return Tuple{
		X: p.Pos.X, Y: p.Pos.Y, Z: p.Pos.Z,
		QX: p.Rot.X, QY: p.Rot.Y, QZ: p.Rot.Z, QW: p.Rot.W,
		VX: p.Vel.X, VY: p.Vel.Y, VZ: p.Vel.Z,
		Yaw: p.Yaw, Pitch: p.Pitch,
		Flags: p.Flags, Slot: p.Slot, Weapon: p.Weapon, Tick: p.Tick,
	}
}
