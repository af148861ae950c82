package lean

import (
	"crypto/rand"
	"crypto/subtle"
	"time"
)

// challengeInterval is the least time between two challenges to one client.
const challengeInterval = 50 * time.Millisecond

// challenge is a server's check that a client can receive at an address, as in section 8.2 of RFC 9000. Without the
// check, a client could forge its source address and aim the server's snapshots at somebody else.
type challenge struct {
	// to is the address that is being checked, or nil if there is none.
	to    *peer
	token [8]byte
	// nextAt is the earliest time for another challenge.
	nextAt time.Duration
}

// checkAddress challenges the address of a client's newest packet, unless that address is the verified one. Nothing
// else is sent to the address, and a challenge is at most 8 bytes larger than the packet that caused it.
// The caller must hold the mutex.
func (p *path) checkAddress(from route, now time.Duration) {
	c := &p.challenge
	isVerified := p.peer != nil && p.peer.route == from
	if isVerified || now < c.nextAt {
		return
	}
	if c.to == nil || c.to.route != from {
		c.to = newPeer(from)
		_, _ = rand.Read(c.token[:]) // Read never fails.
	}
	c.nextAt = now + challengeInterval
	p.send(kindChallenge, c.token[:], c.to, now)
}

// answerChallenge returns a challenge's token to the server. The caller must hold the mutex.
func (p *path) answerChallenge(token []byte, now time.Duration) {
	if len(token) != len(p.challenge.token) {
		return
	}
	// The first token is for the address that the client joined from. A different one means a different address.
	isFirst := p.challenge.token == [8]byte{}
	if !isFirst && p.challenge.token != [8]byte(token) {
		p.movedAt = now
	}
	p.challenge.token = [8]byte(token)
	p.send(kindResponse, token, p.peer, now)
}

// checkResponse starts sending to the challenged address, if the right token has come back from that address.
// The caller must hold the mutex.
func (p *path) checkResponse(token []byte, from route, now time.Duration) {
	c := &p.challenge
	if c.to == nil || c.to.route != from || subtle.ConstantTimeCompare(token, c.token[:]) != 1 {
		return
	}
	// A new port is only a NAT's new mapping, but a new IP address is another network, whose capacity is unknown.
	if p.peer != nil && p.peer.remote.Addr() != from.remote.Addr() {
		p.congestion = newCongestion(p.isServer, now)
		p.congestion.reducedAfter = p.flight.sent
	}
	p.peer = c.to
	c.to = nil
}
