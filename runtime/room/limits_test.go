package room_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
)

func TestAConnectionHoldsOneReservation(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start()
		var ids []string
		for i := range 10 {
			ids = append(ids, p.join(fmt.Sprint("host", i), room.Create("match", room.Settings{})).Room().ID)
		}
		conn := s.newLine().Dial(p.address).Dial()
		for i := range 30 {
			conn.Write(exchange.Append(nil, exchange.Request{Version: exchange.Version, Op: exchange.ByID,
				Room: ids[i/3], Player: "m", Ticket: fmt.Sprintf("%020d", i)}))
		}
		s.advance(time.Second)
		conn.Hangup(nil)
		s.advance(15 * time.Second)
		if n := p.counts().Reserved; n > 1 {
			t.Errorf("one account holds %d seats, 15 s after its one connection closed", n)
		}
	})
}

func TestTheQueueCountsAgainstTheLimitOnCreations(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.start(noData)
		l := s.newLine()
		for i := range 120 {
			l.Dial(p.address).Dial().Write(exchange.Append(nil, exchange.Request{Version: exchange.Version,
				Op: exchange.Queue, Kind: "fixed", Player: "m", Ticket: fmt.Sprintf("%020d", i)}))
		}
		s.advance(time.Second)
		if n := p.Stats().Kinds[0].Created; n > 31 {
			t.Errorf("one address and one account created %d rooms in a second", n)
		}
	})
}

func TestAConnectionIsRedirectedOnlyOnce(t *testing.T) {
	simulate(t, func(s *site) {
		id := s.start().join("a", quickMatch()).Room().ID
		p := s.start()
		s.advance(time.Second)
		stream := exchange.Stream{Conn: s.newLine().Dial(p.address).Dial()}
		replies := 0
		for range 60 {
			for range 100 {
				stream.Conn.Write(exchange.Append(nil, exchange.Request{Version: exchange.Version,
					Op: exchange.Enter, Room: id, Ticket: strings.Repeat("x", 20)}))
			}
			s.advance(frame)
			for data, _ := stream.Next(exchange.MaxReply); data != nil; data, _ = stream.Next(exchange.MaxReply) {
				replies++
			}
		}
		if replies != 1 {
			t.Errorf("one connection with no seat and no Auth had %d requests answered in a second", replies)
		}
	})
}
