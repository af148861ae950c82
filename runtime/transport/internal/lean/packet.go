package lean

import (
	"encoding/binary"

	"github.com/pion/rtp"
	"github.com/pion/srtp/v3"
)

const (
	// rtpVersion2 is the first byte of every packet: RTP version 2, with no padding, extension or contributing source.
	rtpVersion2 = 0x80
	// headerSize is the size of an RTP header.
	headerSize = 12
	// tagSize is the size of the authentication tag that ends a packet.
	tagSize = 10
	// packetOverhead is how many bytes a packet has besides its payload.
	packetOverhead = headerSize + tagSize
	// maxPacket is the size of the largest packet. It equals QUIC's, so a path that carries QUIC carries these too.
	maxPacket = 1200
	// replayWindow is how far behind the newest packet another packet may be, and still be accepted.
	replayWindow = 256
)

// IsPacket reports whether a UDP payload belongs to the lean path and not to QUIC. RFC 9443 gives RTP the first bytes
// from 128 to 191.
func IsPacket(p []byte) bool { return len(p) > 0 && p[0]&0xC0 == rtpVersion2 }

// kind is a packet's RTP payload type.
type kind uint8

const (
	// kindData carries one of the game's datagrams.
	kindData kind = 96 + iota
	// kindAck has no payload. It carries feedback when no other packet is being sent.
	kindAck
	// kindPing has no payload, and asks for feedback at once.
	kindPing
	// kindChallenge carries a random token from the server to a client address that is not yet verified.
	kindChallenge
	// kindResponse returns the token of a challenge.
	kindResponse
)

// header is an RTP header, as the lean path uses it. It is authenticated, but not encrypted.
type header struct {
	kind kind
	// seq is the low bits of the packet's number. Each end numbers its packets from 1.
	seq uint16
	// feedback is sent in the place of the RTP timestamp.
	feedback feedback
	// id is the RTP SSRC. It identifies the connection, whatever address the packet comes from.
	id uint32
}

func (h header) appendTo(p []byte) []byte {
	p = append(p, rtpVersion2, byte(h.kind))
	p = binary.BigEndian.AppendUint16(p, h.seq)
	p = binary.BigEndian.AppendUint16(p, h.feedback.newest)
	p = append(p, h.feedback.lost, h.feedback.delayMillis)
	return binary.BigEndian.AppendUint32(p, h.id)
}

// readHeader returns a packet's header, which nothing has authenticated yet. It reports false if the packet has an
// impossible size or first byte.
func readHeader(packet []byte) (header, bool) {
	if len(packet) < packetOverhead || len(packet) > maxPacket || packet[0] != rtpVersion2 {
		return header{}, false
	}
	return header{
		kind: kind(packet[1]),
		seq:  binary.BigEndian.Uint16(packet[2:]),
		feedback: feedback{
			newest:      binary.BigEndian.Uint16(packet[4:]),
			lost:        packet[6],
			delayMillis: packet[7],
		},
		id: binary.BigEndian.Uint32(packet[8:]),
	}, true
}

// secret is the SRTP master key and master salt for one direction of one connection.
type secret struct {
	Key  [16]byte
	Salt [14]byte
}

func (s secret) newContext() (*srtp.Context, error) {
	return srtp.CreateContext(s.Key[:], s.Salt[:], srtp.ProtectionProfileAes128CmHmacSha1_80,
		srtp.SRTPReplayProtection(replayWindow))
}

// cipher protects the packets of one end of a connection.
type cipher struct {
	outgoing, incoming *srtp.Context
	// sealed holds the packet that seal returned last.
	sealed []byte
	// parsed is scratch memory for the SRTP library, which would otherwise allocate a header for each packet.
	parsed rtp.Header
}

func newCipher(outgoing, incoming secret) (c cipher, err error) {
	c.outgoing, err = outgoing.newContext()
	if err != nil {
		return c, err
	}
	c.incoming, err = incoming.newContext()
	return c, err
}

// seal returns an encrypted packet, which is valid until the next call.
func (c *cipher) seal(h header, payload []byte) ([]byte, error) {
	c.sealed = append(h.appendTo(c.sealed[:0]), payload...)
	plain := len(c.sealed)
	c.sealed = append(c.sealed, make([]byte, tagSize)...)
	return c.outgoing.EncryptRTP(c.sealed, c.sealed[:plain], &c.parsed)
}

// open decrypts a packet in place, and returns its payload. It reports false for a forged or replayed packet.
func (c *cipher) open(packet []byte) ([]byte, bool) {
	plain, err := c.incoming.DecryptRTP(packet, packet, &c.parsed)
	if err != nil {
		return nil, false
	}
	return plain[headerSize:], true
}
