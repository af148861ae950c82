package main

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/world"
)

// matchLength is how long a match lasts, in virtual time.
const matchLength = 12 * time.Second

// match is one seeded match of a recorded player, a rival and a referee.
type match struct {
	dice dice
	net  *nettest.Net
	// address is the server's.
	address string
	// machine is the recorded player's.
	machine *nettest.Machine
	player  player
	// frame is the usual time between two of that player's frames.
	frame time.Duration
}

// play plays the match of a seed, and returns its file.
func play(seed uint64) ([]byte, error) {
	d := dice{rand.New(rand.NewPCG(seed, 0))}
	m := &match{dice: d, net: nettest.Open(seed), frame: time.Second / pick[time.Duration](d, 60, 60, 144, 24)}
	if err := m.startServer(); err != nil {
		return nil, err
	}
	if err := m.startRival(); err != nil {
		return nil, err
	}
	m.net.Advance(d.between(0, time.Second))

	settings := m.chooseSettings(seed)
	m.machine = m.net.Machine("player", m.chooseLink())
	recorded, err := newSubject(settings, m.machine.Dial(m.address), seed%2 == 0)
	if err != nil {
		return nil, err
	}
	m.player = player{subject: recorded, dice: d}

	var file bytes.Buffer
	lines := json.NewEncoder(&file)
	must(lines.Encode(settings))
	m.run(func(u update) { must(lines.Encode(u)) })
	return file.Bytes(), nil
}

func (m *match) startServer() error {
	s, err := newServer(m.dice)
	if err != nil {
		return err
	}
	machine := m.net.Machine("server", nettest.Link{})
	listener, address, err := machine.Listen()
	m.address = address
	s.Listen(listener)
	machine.Run(func(now time.Time) { s.Update(now) })
	return err
}

func (m *match) startRival() error {
	machine := m.net.Machine("rival", nettest.Link{Delay: 30 * time.Millisecond})
	unrecorded, err := newSubject(header{HasStep: true}, machine.Dial(m.address), false)
	if err != nil {
		return err
	}
	rival := player{subject: unrecorded, dice: m.dice}
	rival.do("connect", world.Entity{}, 0)
	machine.Run(func(now time.Time) {
		rival.act()
		rival.client.Update(now)
	})
	return nil
}

func (m *match) chooseSettings(seed uint64) header {
	d := m.dice
	return header{
		Format:     formatVersion,
		Seed:       seed,
		Token:      pick(d, "", "señal"),
		Timeout:    pick(d, 0, 0, 1000),
		Delay:      pick(d, 0, 0, 0, 180),
		SendRate:   pick(d, 0, 0, 30, 7),
		InputDelay: pick(d, 0, 0, 3),
		HasStep:    !d.oneIn(8),
		Snap:       pick(d, 0, 1.5),
	}
}

func (m *match) chooseLink() nettest.Link {
	d := m.dice
	return nettest.Link{
		Delay:     pick[time.Duration](d, 2, 40, 75, 75, 250) * time.Millisecond,
		Jitter:    pick[time.Duration](d, 0, 10, 60) * time.Millisecond,
		Loss:      pick(d, 0, 0.05, 0.05, 0.3),
		Duplicate: pick(d, 0, 0.1),
		Reorder:   pick(d, 0, 0.1, 0.5),
	}
}

// run plays the recorded player's frames.
func (m *match) run(record func(update)) {
	p := &m.player
	start := m.net.Now()
	p.do("connect", world.Entity{}, 0)
	for isOver := false; !isOver; {
		m.changeNetwork()
		m.net.Advance(m.nextFrame())
		elapsed := m.net.Now().Sub(start)
		isOver = elapsed > matchLength
		p.act()
		switch {
		case isOver:
			p.do("close", world.Entity{}, 0)
		case m.dice.oneIn(2000) || p.client.State() == client.Disconnected && m.dice.oneIn(10):
			p.do("connect", world.Entity{}, 0)
		}

		// A client that is given one packet at a time is updated until it has had them all.
		for hasMore := true; hasMore; {
			u := p.update(m.net.Now(), elapsed)
			record(u)
			hasMore = p.tap.onePacket && len(u.Received.Stream)+len(u.Received.Datagrams) > 0
		}
	}
}

// changeNetwork now and then gives the player another link, or cuts their link for a while.
func (m *match) changeNetwork() {
	link := &m.machine.Link
	if (link.CutUp || link.CutDown) && m.dice.oneIn(50) || m.dice.oneIn(400) {
		*link = m.chooseLink()
	} else if m.dice.oneIn(600) {
		link.CutUp = m.dice.oneIn(2)
		link.CutDown = !link.CutUp || m.dice.oneIn(2)
	}
}

// nextFrame returns the length of a frame, which is now and then a hitch or a long pause.
func (m *match) nextFrame() time.Duration {
	switch {
	case m.dice.oneIn(600):
		return m.dice.between(300*time.Millisecond, 2*time.Second)
	case m.dice.oneIn(100):
		return m.dice.between(40*time.Millisecond, 200*time.Millisecond)
	default:
		return m.dice.between(m.frame*9/10, m.frame*11/10)
	}
}
