package soak

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// history is a [channelHistory] of any channel.
type history interface {
	// record allows each peer to hold the channel's current value on each entity that maySee lets the peer see.
	record(r *run, maySee func(world.Peer, world.Entity) bool)
	// inspect fails the match if the player holds a value of the channel that the player was not allowed to hold.
	inspect(r *run, p *player)
}

// channelHistory remembers which values of one channel each peer is allowed to hold.
// T is the channel's type, and K is a comparable form of T that can be a map key.
type channelHistory[T any, K comparable] struct {
	channel *world.Channel[T]
	codec   wire.Codec[T]
	// key converts a value to K. Unless owner is true, key zeroes the owner-only fields.
	key func(v *T, owner bool) K
	// allowed is the set of values that each peer may hold. The entries of the peer world.Server are
	// every value that the server has held, whoever was allowed to see them.
	allowed map[allowance[K]]bool
	// lastGood holds each entity's newest value that could be sent.
	lastGood map[world.Entity]*goodValue[K]
}

// allowance says that a peer may hold a value on an entity.
type allowance[K comparable] struct {
	view  view
	value K
}

// goodValue is a value that could be sent.
type goodValue[K comparable] struct {
	// whole is the value as the entity's owner sees it.
	whole K
	// public is the value as every other peer sees it.
	public K
	// viewers holds the peers who have been allowed to hold the value.
	viewers []viewer
}

// viewer is a peer in one role. A peer that gains or loses an entity counts as a new viewer of that entity.
type viewer struct {
	peer    world.Peer
	isOwner bool
}

// addHistory makes the oracle check a channel, and returns the channel's history.
func addHistory[T any, K comparable](
	o *oracle, channel *world.Channel[T], codec wire.Codec[T], key func(v *T, owner bool) K,
) *channelHistory[T, K] {
	h := &channelHistory[T, K]{
		channel:  channel,
		codec:    codec,
		key:      key,
		allowed:  map[allowance[K]]bool{},
		lastGood: map[world.Entity]*goodValue[K]{},
	}
	o.histories = append(o.histories, h)
	return h
}

func (h *channelHistory[T, K]) record(r *run, maySee func(world.Peer, world.Entity) bool) {
	filtered := h.channel.Policy().Filtered
	for e, live := range h.channel.All(r.world) {
		quantized := *live
		sendable := h.codec.Quantize(&quantized) == nil
		if sendable && !h.isLastRecorded(e, &quantized) {
			h.setLastGood(e, &quantized)
		}
		for peer := range r.world.Peers() {
			if !maySee(peer, e) || (filtered && !r.shown[view{peer, e.ID()}]) {
				continue
			}
			if sendable {
				h.allowLastGood(peer, e)
			} else {
				h.allowFallbacks(r, peer, e)
			}
		}
	}
}

// setLastGood records that the server holds a new value that can be sent.
func (h *channelHistory[T, K]) setLastGood(e world.Entity, v *T) {
	good := &goodValue[K]{whole: h.key(v, true), public: h.key(v, false)}
	h.lastGood[e] = good
	h.allow(world.Server, e, good.whole)
	h.allow(world.Server, e, good.public)
}

// allowLastGood allows a peer to hold an entity's last good value, with the owner-only fields if the peer is the owner.
func (h *channelHistory[T, K]) allowLastGood(peer world.Peer, e world.Entity) {
	good := h.lastGood[e]
	who := viewer{peer: peer, isOwner: e.Owner() == peer}
	if slices.Contains(good.viewers, who) {
		return
	}
	good.viewers = append(good.viewers, who)
	if who.isOwner {
		h.allow(peer, e, good.whole)
	} else {
		h.allow(peer, e, good.public)
	}
}

// allowFallbacks allows a peer the values that the server may send in place of a value that cannot be sent.
// The zero value is always allowed. The public part of the last good value is allowed if the peer was already
// allowed that value, or if no visibility rule could have hidden that value from the peer.
func (h *channelHistory[T, K]) allowFallbacks(r *run, peer world.Peer, e world.Entity) {
	h.allow(peer, e, h.key(new(T), false))

	good := h.lastGood[e]
	wasAllowed := slices.ContainsFunc(good.viewers, func(v viewer) bool { return v.peer == peer })
	hasRule := h.channel.Policy().Filtered || r.config.Relevance != nil
	if wasAllowed || !hasRule {
		h.allow(peer, e, good.public)
	}
}

// isLastRecorded reports whether v equals the last good value that was recorded for an entity.
func (h *channelHistory[T, K]) isLastRecorded(e world.Entity, v *T) bool {
	good := h.lastGood[e]
	return good != nil && good.whole == h.key(v, true)
}

func (h *channelHistory[T, K]) allow(peer world.Peer, e world.Entity, value K) {
	h.allowed[allowance[K]{view{peer, e.ID()}, value}] = true
}

func (h *channelHistory[T, K]) isAllowed(peer world.Peer, e world.Entity, value K) bool {
	return h.allowed[allowance[K]{view{peer, e.ID()}, value}]
}

func (h *channelHistory[T, K]) inspect(r *run, p *player) {
	for e := range h.channel.All(p.World()) {
		latest, _ := h.channel.Latest(e)
		value := h.key(&latest, true)
		if h.isAllowed(p.peer(), e, value) {
			continue
		}
		problem := "the server never held"
		if h.isAllowed(world.Server, e, value) {
			problem = "was hidden from it"
		}
		r.failf("peer %d has %s %+v of %v, which %s", p.peer(), h.channel.Name(), value, e, problem)
	}
}
