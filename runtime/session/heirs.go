package session

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/world"
)

const (
	maxHeirs = 3
	// bequeathEvery is how old a successor's state may be, if its link keeps up.
	bequeathEvery = time.Second
	// handOverLimit is how long a host that is leaving waits for a successor's next piece to arrive,
	// and lastWords how long it then stays for the roster to go out.
	handOverLimit, lastWords = 5 * time.Second, 200 * time.Millisecond
	// A state goes in pieces, each when the last has arrived, so that the game's own messages pass between them.
	pieceBytes, handOverPieceBytes = 16 << 10, 64 << 10
	maxEstate                      = 64 << 20
)

// estate is all that it takes to carry a session on.
type estate struct {
	Seats   map[world.Peer]*seat
	Guarded bool
	World   []byte `json:"-"`
}

func (e estate) pack() ([]byte, error) {
	if len(e.World) > maxEstate/2 {
		return nil, fmt.Errorf("the world takes %d bytes, and a successor keeps at most %d", len(e.World), maxEstate/2)
	}
	var packed bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	err := errors.Join(json.NewEncoder(zip).Encode(e), second(zip.Write(e.World)), zip.Close())
	return packed.Bytes(), err
}

func second[T any](_ T, err error) error { return err }

func unpackEstate(packed []byte) (e estate, err error) {
	zip, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return e, err
	}
	all, err := io.ReadAll(io.LimitReader(zip, maxEstate))
	seats, saved, _ := bytes.Cut(all, []byte("\n"))
	e.World = append([]byte{}, saved...)
	err = errors.Join(err, json.Unmarshal(seats, &e))
	return e, err
}

// heirs is a host's dealings with its successors.
type heirs struct {
	of map[world.Peer]*heir
	// packed is the estate as of packedAt, and edition counts those. stale says that the players have changed since.
	packed   []byte
	packedAt time.Duration
	edition  int
	stale    bool
	failed   bool

	handingOver bool
	leaveBy     time.Duration
}

type heir struct {
	// has is the edition that it has whole, or zero for none and -1 for one from before it returned.
	has     int
	sending bool
}

func (h *heirs) returned(peer world.Peer, hasState bool) {
	if delete(h.of, peer); hasState {
		h.of[peer] = &heir{has: -1}
	}
}

func (a *authority) beginHandOver() {
	if !a.heirs.handingOver {
		a.heirs.handingOver, a.heirs.stale, a.heirs.leaveBy = true, true, a.elapsed()+handOverLimit
	}
}

// keepHeirs chooses the longest-standing players who can host, and keeps them up to date. The roster lists each once it has a state.
func (a *authority) keepHeirs() {
	h, r, chosen := &a.heirs, a.roster(), map[world.Peer]*heir{}
	var successors []Successor
	for _, m := range r.Members {
		if standby := a.seats[m.Peer].standby; len(chosen) < maxHeirs && standby != "" && !m.Away && m.Peer != r.Host {
			if chosen[m.Peer] = h.of[m.Peer]; chosen[m.Peer] == nil {
				chosen[m.Peer] = &heir{}
			} else if chosen[m.Peer].has != 0 {
				successors = append(successors, Successor{m.Peer, standby})
			}
		}
	}
	h.of, r.Successors = chosen, successors
	if len(chosen) > 0 && (h.stale || !h.handingOver && a.elapsed()-h.packedAt >= bequeathEvery) {
		a.packEstate()
	}
	for _, m := range r.Members {
		if to := chosen[m.Peer]; to != nil && !to.sending && to.has < h.edition && h.edition > 0 {
			to.sending = true
			a.bequeath(m.Peer, to, h.edition, h.packed, true)
		}
	}
	if h.handingOver {
		a.finishHandOver()
	}
}

func (a *authority) finishHandOver() {
	h := &a.heirs
	behind := slices.ContainsFunc(slices.Collect(maps.Values(h.of)), func(to *heir) bool { return to.has < h.edition })
	if !behind {
		h.leaveBy = min(h.leaveBy, a.elapsed()+lastWords)
	}
	if a.elapsed() <= h.leaveBy {
		return
	}
	if behind {
		a.report(errors.New("the host is leaving before every successor has the last state"))
	}
	a.report(a.Close())
}

func (a *authority) packEstate() {
	h := &a.heirs
	saved, err := a.server.Save()
	var packed []byte
	if h.stale, h.packedAt = false, a.elapsed(); err == nil {
		packed, err = estate{a.seats, a.guarded, saved}.pack()
	}
	if err == nil {
		h.packed, h.edition = packed, h.edition+1
	} else if !h.failed {
		a.report(fmt.Errorf("successors keep their last state: %w", err))
	}
	h.failed = err != nil
}

func (a *authority) bequeath(peer world.Peer, to *heir, edition int, rest []byte, first bool) {
	h, piece := &a.heirs, rest[:min(len(rest), pieceBytes)]
	if h.handingOver {
		piece, h.leaveBy = rest[:min(len(rest), handOverPieceBytes)], a.elapsed()+handOverLimit
	}
	last := len(piece) == len(rest)
	successionRPC.CallPeer(a.world, peer, succession{first, last, piece}).Timeout(0).Then(func(_ kept, err error) {
		switch {
		case err != nil: // its connection has gone, or it will not keep a state, and is not asked again
		case last:
			to.has, to.sending = edition, false
		case h.handingOver && edition < h.edition:
			to.sending = false // to start on the last one
		default:
			a.bequeath(peer, to, edition, rest[len(piece):], false)
		}
	})
}

// inheritance is a successor's copy of the estate.
type inheritance struct{ whole, arriving []byte }

func (in *inheritance) receive(_ world.Call, s succession) (kept, error) {
	if s.First {
		in.arriving = nil
	}
	if len(in.arriving)+len(s.Piece) > maxEstate {
		return kept{}, world.Refuse("the state is too large")
	}
	if in.arriving = append(in.arriving, s.Piece...); s.Last {
		in.whole, in.arriving = in.arriving, nil
	}
	return kept{}, nil
}
