package player

import (
	"bytes"
	"encoding/gob"
)

// gob sends a packet as one value on one stream, so that it describes the type once.
func (w *Workload) gob() Codec {
	tuples := w.tuples()
	var stream bytes.Buffer
	out := make([]Tuple, perPacket)
	return Codec{
		Name: "gob",
		Encode: func() (int, error) {
			stream.Reset()
			encoder := gob.NewEncoder(&stream)
			for p := range w.Len() / perPacket {
				if err := encoder.Encode(tuples[first(p):first(p+1)]); err != nil {
					return 0, err
				}
			}
			return stream.Len(), nil
		},
		Decode: func() error {
			decoder := gob.NewDecoder(bytes.NewReader(stream.Bytes()))
			for range w.Len() / perPacket {
				clear(out) // it leaves alone a field that was sent as zero
				if err := decoder.Decode(&out); err != nil {
					return err
				}
			}
			return nil
		},
		Last: func() Tuple { return out[perPacket-1] },
	}
}
