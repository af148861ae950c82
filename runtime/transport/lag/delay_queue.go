package lag

import (
	"bytes"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
)

// delayQueue holds packets until they are due. Only the first packet can leave, so a late stream packet delays every
// packet behind it.
type delayQueue struct {
	packets []packet
	// bytes is the total size of the packets.
	bytes int
}

type packet struct {
	due  time.Time
	data []byte
}

// addDatagram queues a copy of p in order of arrival time, so jitter can reorder datagrams. The datagram is dropped if
// it is lost or the queue is full.
func (l *delayQueue) addDatagram(n *Network, p []byte) {
	due, retransmitDelay := n.schedulePacket()
	if retransmitDelay != 0 || l.bytes >= transport.StreamBuffer {
		return
	}
	at := len(l.packets)
	for at > 0 && l.packets[at-1].due.After(due) {
		at--
	}
	l.packets = slices.Insert(l.packets, at, packet{due: due, data: bytes.Clone(p)})
	l.bytes += len(p)
}

// addStream queues a copy of p behind all earlier stream data.
func (l *delayQueue) addStream(n *Network, p []byte) {
	due, retransmitDelay := n.schedulePacket()
	l.packets = append(l.packets, packet{due: due.Add(retransmitDelay), data: bytes.Clone(p)})
	l.bytes += len(p)
}

// ready reports whether the first packet is due.
func (l *delayQueue) ready() bool { return len(l.packets) > 0 && !l.packets[0].due.After(time.Now()) }

func (l *delayQueue) pop() []byte {
	data := l.packets[0].data
	l.packets = l.packets[1:]
	l.bytes -= len(data)
	return data
}
