package dedicated

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

// Why a match cannot begin or end.
var (
	ErrMatchRunning = errors.New("another match is running")
	ErrMatchPlayed  = errors.New("a match with that ID has been played")
	ErrNoSuchMatch  = errors.New("that match is not running")
	ErrDraining     = errors.New("the server is about to stop")
)

// MatchLog is what is kept of a match.
type MatchLog struct {
	trust.Audit
	// Signed is the same as a signed document, if the server has an audit key.
	Signed string `json:"signed,omitzero"`
}

// BeginMatch starts a match on the next scene of any rotation. It belongs on the goroutine that runs the server.
func (s *Server) BeginMatch(ctx context.Context, id string) error {
	_, played, err := s.logs.Get(ctx, id)
	switch expires := s.licence.Expires; {
	case err != nil:
	case id == "" || len(id) > ledger.MaxID:
		err = fmt.Errorf("its ID must have from 1 to %d bytes", ledger.MaxID)
	case s.match != nil:
		err = ErrMatchRunning
	case played:
		err = ErrMatchPlayed
	case !s.drainBy.IsZero():
		err = ErrDraining
	case s.profile.Trust == session.Competitive && expires != 0 && trust.At(s.now) >= expires:
		err = fmt.Errorf("the licence is refused: %w, at %v", trust.ErrExpired, expires)
	case len(s.config.Rotation) > 0:
		err = s.session.ChangeScene(s.config.Rotation[s.matches%len(s.config.Rotation)])
	}
	if err != nil {
		return fmt.Errorf("begin match %q: %w", id, err)
	}
	s.matches++
	s.match = &MatchLog{Audit: trust.Audit{
		Header: trust.Header{ID: id, Subject: s.config.Name}, Profile: s.profile.ID, Protocol: s.protocol(),
		RulesetHash: s.rules.Hash(), Licence: s.licence.ID, Scene: s.session.Roster().Scene, Began: trust.At(s.now),
	}}
	s.players = s.players[:0]
	s.notePlayers()
	return nil
}

// Match returns the ID of the one that is running, or an empty string.
func (s *Server) Match() string {
	if s.match == nil {
		return ""
	}
	return s.match.ID
}

// notePlayers adds to the match's log those who are in it for the first time.
func (s *Server) notePlayers() {
	for _, m := range s.session.Roster().Members {
		if s.match != nil && !slices.Contains(s.players, m.Peer) {
			s.players, s.match.Players = append(s.players, m.Peer), append(s.match.Players, m.Name)
		}
	}
}

// EndMatch ends a match and keeps its log, waiting for the disk. After an error the match is still running.
func (s *Server) EndMatch(ctx context.Context, id string, completed bool, result string) (log MatchLog, err error) {
	if s.match == nil || s.match.ID != id {
		return log, fmt.Errorf("end match %q: %w", id, ErrNoSuchMatch)
	}
	s.notePlayers()
	log = *s.match
	if log.Issued, log.Completed, log.Result = trust.At(s.now), completed, result; s.auditKey != nil {
		log.Signed, err = s.auditKey.Sign(log.Audit)
	}
	if err == nil {
		_, err = s.logs.Commit(ctx, id, log)
	}
	if err != nil {
		return MatchLog{}, fmt.Errorf("end match %q: %w", id, err)
	}
	s.match = nil
	s.log.Info("match ended", "id", id, "completed", completed, "result", result)
	return log, nil
}
