package server

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/frame"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/wire"
)

// receive reads a bounded amount from one connection.
func (s *Server) receive(p *peer) {
	s.receiveStream(p)
	for range transport.DatagramBuffer {
		datagram := p.conn.ReceiveDatagram()
		if datagram == nil || p.dropped != nil {
			break
		}
		p.stats.BytesReceived += uint64(len(datagram))
		if err := s.receiveDatagram(p, datagram); err != nil {
			s.stats.Malformed++
			// Once a peer, or it could flood the log.
			if p.stats.Malformed++; p.stats.Malformed == 1 {
				s.config.OnError(fmt.Errorf("%v: %w", p, frame.Malformed("datagram: %v", err)))
			}
		}
	}
	s.checkTimeouts(p)
}

func (s *Server) receiveStream(p *peer) {
	data, lost := p.conn.Receive()
	p.stats.BytesReceived += uint64(len(data))
	p.inbox.Feed(data)
	for p.dropped == nil {
		message, err := p.inbox.Next(protocol.MaxHello)
		if _, left := errors.AsType[*frame.Goodbye](err); left {
			// Its own words are not believed: OnLeave may act on the code.
			s.lose(p, protocol.Left)
			return
		}
		switch {
		case err != nil:
			s.refuse(p, err, protocol.Malformed)
		case message == nil:
			if lost != nil {
				s.lose(p, fmt.Errorf("%w: %w", protocol.ConnectionLost, lost))
			}
			return
		case p.id == 0:
			s.join(p, message)
		default:
			s.refuse(p, frame.Malformed("a second hello"), protocol.Malformed)
		}
	}
}

// lose ends a connection whose other end has gone.
func (s *Server) lose(p *peer, reason error) {
	p.dropped = reason
	p.conn.Hangup(nil)
}

func (s *Server) receiveDatagram(p *peer, datagram []byte) error {
	if p.id == 0 || len(datagram) > protocol.MaxDatagram {
		return errors.New("it is too early or too long")
	}
	r := wire.ReaderOn(datagram)
	ack := frame.ReadAck(&r, p.datagrams.sent, p.outbox.Sent)
	if err := r.Finish(); err != nil {
		return err
	}
	if ack.Newest >= p.datagrams.acked.Seq && ack.Read > p.read {
		p.read, p.readAt = ack.Read, s.store.Tick
	}
	if sentAt, news := p.acknowledge(ack.Received); news {
		p.heardAt = s.store.Tick
		p.stats.observeRoundTrip(s.duration(s.store.Tick - protocol.Tick(sentAt)*protocol.Tick(s.interval)))
	}
	return nil
}

func (s *Server) checkTimeouts(p *peer) {
	now, limit := s.store.Tick, s.store.Ticks(s.config.Timeout)
	if p.read == p.outbox.End() {
		p.readAt = now
	}
	switch {
	case now-p.heardAt > limit || p.datagrams.sent-p.datagrams.acked.Seq >= frame.MaxUnacked:
		s.drop(p, &protocol.Refusal{Code: protocol.TimedOut, Reason: fmt.Sprintf("nothing was acknowledged for %v", s.duration(now-p.heardAt))})
	case now-p.readAt > limit:
		s.drop(p, &protocol.Refusal{Code: protocol.TooSlow, Reason: fmt.Sprintf("the stream went unread for %v", s.config.Timeout)})
	}
}
