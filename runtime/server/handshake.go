package server

import (
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/frame"
	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

// maxAcceptsPerTick keeps a flood of connections from stalling a tick.
const maxAcceptsPerTick = 256

func (s *Server) accept() {
	for _, l := range s.listeners {
		for range maxAcceptsPerTick {
			conn := l.Accept()
			if conn == nil {
				break
			}
			p := &peer{conn: conn, heardAt: s.store.Tick}
			s.peers = append(s.peers, p)
			if s.pending++; s.pending > protocol.MaxPendingHandshakes {
				s.refuse(p, &protocol.Refusal{Code: protocol.ServerFull, Reason: "too many clients are joining at once; try again"}, "")
			}
		}
	}
}

// join answers a client's first message.
func (s *Server) join(p *peer, message []byte) {
	if err := s.admit(p, message); err != nil {
		s.refuse(p, err, protocol.Denied)
		return
	}
	id, err := s.newPeer()
	if err != nil {
		s.refuse(p, err, protocol.Internal)
		return
	}
	s.pending--
	// The snapshot of this very tick, if it has one, is still to come.
	last := store.Snapshot((s.store.Tick - 1) / world.Tick(s.interval))
	p.id, p.heardAt, p.readAt, p.scope = id, s.store.Tick, s.store.Tick, newScope(last)
	p.datagrams.start(last)
	p.link = s.store.Exchange.AddClient(id)
	welcome := frame.Welcome{Peer: id, TickRate: s.config.TickRate, Interval: s.interval, Snapshot: uint64(last)}
	welcome.Write(p.outbox.Begin())
	s.flushStream(p, protocol.MaxDatagram)
	if err := s.onJoin(id); err != nil {
		s.refuse(p, fmt.Errorf("OnJoin: %w", err), protocol.Internal)
	}
}

func (s *Server) admit(p *peer, message []byte) error {
	hello, err := frame.ParseHello(message)
	if err != nil {
		return err
	}
	if err := matchPackages(store.Packages(s.store.Protocol), hello.Packages); err != nil {
		return err
	}
	if err := s.checkRoom(); err != nil || s.config.Admit == nil {
		return err
	}
	return s.config.Admit(Applicant{Token: hello.Token, Address: p.conn.RemoteAddr()})
}

// matchPackages refuses a client whose layouts are not the server's, and names the package.
func matchPackages(ours []*store.Package, offers []frame.Offer) error {
	mismatch := func(format, name string) error {
		return &protocol.Refusal{Code: protocol.LayoutMismatch, Reason: fmt.Sprintf(format, name)}
	}
	offers = slices.Clone(offers)
	for _, pkg := range ours {
		at := slices.Index(offers, frame.OfferOf(&pkg.Package))
		switch {
		case at >= 0:
			offers = slices.Delete(offers, at, at+1)
		case slices.ContainsFunc(offers, func(o frame.Offer) bool { return o.Name == pkg.Name }):
			return mismatch("package %s differs between the client and the server; they must be built from the same declarations", pkg.Name)
		default:
			return mismatch("the server has package %s and the client does not", pkg.Name)
		}
	}
	if len(offers) > 0 {
		return mismatch("the client has package %s and the server does not", offers[0].Name)
	}
	return nil
}
