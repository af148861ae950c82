package player

func (w *Workload) tuples() []Tuple {
	tuples := make([]Tuple, len(w.players))
	for i := range tuples {
		tuples[i] = tupleOf(&w.players[i])
	}
	return tuples
}

func (w *Workload) msgp() Codec {
	tuples := w.tuples()
	sent := w.newPackets()
	var out Tuple
	return Codec{
		Name: "msgp tuple",
		Encode: func() (int, error) {
			for p := range sent {
				buf := sent[p][:0]
				for i := firstInPacket(p); i < firstInPacket(p+1); i++ {
					var err error
					buf, err = tuples[i].MarshalMsg(buf)
					if err != nil {
						return 0, err
					}
				}
				sent[p] = buf
			}
			return sent.size(), nil
		},
		Decode: func() error {
			for _, buf := range sent {
				for range perPacket {
					var err error
					buf, err = out.UnmarshalMsg(buf)
					if err != nil {
						return err
					}
				}
			}
			return nil
		},
		Last: func() Tuple { return out },
	}
}
