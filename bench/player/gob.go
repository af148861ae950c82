package player

import (
	"bytes"
	"encoding/gob"
)

// gob returns the codec for encoding/gob. Each packet is one value, and all packets share one stream, so the type is
// described only once.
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
				if err := encoder.Encode(tuples[firstInPacket(p):firstInPacket(p+1)]); err != nil {
					return 0, err
				}
			}
			return stream.Len(), nil
		},
		Decode: func() error {
			decoder := gob.NewDecoder(bytes.NewReader(stream.Bytes()))
			for range w.Len() / perPacket {
				clear(out) // gob omits zero fields, so they would keep their previous values.
				if err := decoder.Decode(&out); err != nil {
					return err
				}
			}
			return nil
		},
		Last: func() Tuple { return out[perPacket-1] },
	}
}
