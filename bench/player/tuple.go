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
		p.Pos.X, p.Pos.Y, p.Pos.Z, p.Rot.X, p.Rot.Y, p.Rot.Z, p.Rot.W, p.Vel.X, p.Vel.Y, p.Vel.Z,
		p.Yaw, p.Pitch, p.Flags, p.Slot, p.Weapon, p.Tick,
	}
}
