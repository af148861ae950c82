package lean

import (
	"time"

	"github.com/netgen-go/netgen/runtime/transport/internal/async"
)

// server is the role of the end that chooses the keys.
type server struct {
	link *Link
	port *Port
	// address is the offer's address.
	address string
	// offer is the encoded offer, or nil until the client first asks.
	offer []byte
	// offeredAt is when the offer was last sent.
	offeredAt time.Time
}

// Accept returns the server's end of a link. The carrier must be encrypted, because the keys are sent on it.
// address tells the client where the port is: see [offer].
func Accept(carrier async.Link, port *Port, address string) *Link {
	l := &Link{Link: carrier}
	l.role = &server{link: l, port: port, address: address}
	return l
}

func (s *server) handle(carriedKind byte, _ []byte) {
	if carriedKind != carriedRequest || time.Since(s.offeredAt) < requestInterval/2 {
		return
	}
	if s.offer == nil && s.makeOffer() != nil {
		return
	}
	s.offeredAt = time.Now()
	s.link.Link.SendDatagram(s.offer)
}

// makeOffer chooses the keys, and opens the path.
func (s *server) makeOffer() error {
	keys := credentials{FromClient: randomSecret(), FromServer: randomSecret()}
	p, err := s.link.newPath(s.port, keys, true)
	if err != nil {
		return err
	}
	s.link.attach(p, s.port.addWithNewID)
	keys.ID = p.id
	s.offer = offer{credentials: keys, address: s.address}.encode()
	return nil
}

func (*server) beforePath()         {}
func (*server) moved(time.Duration) {}
func (*server) close()              {}
