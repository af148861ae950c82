package layout

import "github.com/netgen-go/netgen/runtime/wire"

// MaxBlobBytes returns a size that no valid blob in n exceeds, or ceiling if that is lower.
func (n *Node) MaxBlobBytes(ceiling int) int {
	if n.IsBlob() {
		return int(min(n.maxSerialBits()/8+1, float64(ceiling)))
	}
	most := 0
	if n.Kind == Array {
		most = n.Elem.MaxBlobBytes(ceiling)
	}
	for _, field := range n.Fields {
		most = max(most, field.MaxBlobBytes(ceiling))
	}
	return most
}

// maxSerialBits returns an upper bound on the bits that n takes in the serial form. It is a float, because nested
// collections can overflow an integer.
func (n *Node) maxSerialBits() float64 {
	const paddingBits = 7
	length := float64(n.Len)
	header := float64(wire.CountBits(uint64(n.Len+len(n.Fields))+1) + paddingBits)
	total := 0.0
	switch n.Kind {
	case String, Bytes, Custom:
		return header + 8*length
	case Slice:
		return header + length*max(n.Elem.maxSerialBits(), 1)
	case Map:
		return header + length*(n.Key.maxSerialBits()+n.Elem.maxSerialBits()+paddingBits)
	case Pointer:
		return 1 + n.Elem.maxSerialBits()
	case Array:
		return length * n.Elem.maxSerialBits()
	case Union:
		for _, member := range n.Fields {
			total = max(total, member.maxSerialBits())
		}
		return header + total
	case Struct:
		for _, field := range n.Fields {
			total += field.maxSerialBits()
		}
		return total
	default:
		return float64(n.MaxBits())
	}
}
