package lean

import (
	"context"
	"net/netip"
	"time"

	"github.com/netgen-go/netgen/runtime/transport/internal/async"
)

const (
	// requestInterval is the time between two requests for an offer.
	requestInterval = 250 * time.Millisecond
	// nudgePeriod is how long the client nudges the carrier after its address has changed.
	nudgePeriod = time.Second
	// nudgeInterval is the time between two nudges.
	nudgeInterval = 100 * time.Millisecond
)

// Locate returns the client's port, and the server's UDP address, given the address in the server's offer. It may
// block. Anything that it opens must be released when ctx is done.
type Locate func(ctx context.Context, offered string) (*Port, netip.AddrPort, error)

// client is the role of the end that asks for the keys.
type client struct {
	link   *Link
	locate Locate
	// hasOffer is true once an offer has come. Later ones are ignored: starting again with the same keys would number
	// two packets alike, which breaks SRTP's encryption.
	hasOffer bool
	// requestedAt is when the last request was sent.
	requestedAt time.Time
	// nudgedAt is when the last nudge was sent.
	nudgedAt time.Duration

	// ctx is done once the link has been aborted.
	ctx    context.Context
	cancel context.CancelFunc
}

// Join returns the client's end of a link.
func Join(carrier async.Link, locate Locate) *Link {
	l := &Link{Link: carrier}
	c := &client{link: l, locate: locate}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	l.role = c
	c.beforePath()
	return l
}

func (c *client) beforePath() {
	if !c.hasOffer && time.Since(c.requestedAt) >= requestInterval {
		c.requestedAt = time.Now()
		c.link.Link.SendDatagram([]byte{carriedRequest})
	}
}

func (c *client) handle(carriedKind byte, body []byte) {
	if carriedKind != carriedOffer || c.hasOffer {
		return
	}
	if o, err := decodeOffer(body); err == nil {
		c.hasOffer = true
		go c.open(o)
	}
}

// open opens the path that an offer describes. If that fails, the game simply stays on the carrier.
func (c *client) open(o offer) {
	port, server, err := c.locate(c.ctx, o.address)
	if err != nil {
		return
	}
	p, err := c.link.newPath(port, o.credentials, false)
	if err != nil {
		return
	}
	p.peer = newPeer(route{remote: server})
	c.link.attach(p, port.add)
}

// moved makes the carrier send. The carrier is otherwise idle, so its server would not learn the client's new address,
// and would go on sending the stream to the old one.
func (c *client) moved(now time.Duration) {
	if now-c.nudgedAt >= nudgeInterval {
		c.nudgedAt = now
		c.link.Link.SendDatagram([]byte{carriedNudge})
	}
}

func (c *client) close() { c.cancel() }
