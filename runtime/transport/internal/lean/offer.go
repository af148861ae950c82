package lean

import (
	"crypto/rand"
	"encoding/binary"
)

// On a carrier that has agreed to the lean path, the first byte of each datagram gives the datagram's kind.
const (
	// carriedData is followed by one of the game's datagrams.
	carriedData byte = iota
	// carriedRequest asks the server for an offer. The client repeats it until an offer comes.
	carriedRequest
	// carriedOffer is followed by an offer.
	carriedOffer
	// carriedNudge has no meaning. Sending it shows the carrier's server where the client is now.
	carriedNudge
)

// offer is what a client needs to use the lean path. A connection has one offer for its whole life.
type offer struct {
	credentials
	// address is the "host:port" of the server's UDP port. An empty host means the carrier's host, and an empty address
	// means the carrier's own UDP address.
	address string
}

// credentials is the part of an offer that has a fixed size. Package binary encodes it, field by field.
type credentials struct {
	// ID is the SSRC of the packets in both directions.
	ID uint32
	// FromClient protects the client's packets.
	FromClient secret
	// FromServer protects the server's packets.
	FromServer secret
}

func randomSecret() (s secret) {
	_, _ = rand.Read(s.Key[:]) // Read never fails.
	_, _ = rand.Read(s.Salt[:])
	return s
}

// encode returns the carrier's datagram that holds the offer.
func (o offer) encode() []byte {
	datagram, _ := binary.Append([]byte{carriedOffer}, binary.BigEndian, o.credentials) // The type has a fixed size.
	return append(datagram, o.address...)
}

// decodeOffer reads the bytes that follow carriedOffer.
func decodeOffer(body []byte) (o offer, err error) {
	size, err := binary.Decode(body, binary.BigEndian, &o.credentials)
	o.address = string(body[size:])
	return o, err
}
