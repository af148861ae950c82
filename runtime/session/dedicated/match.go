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

// These errors say why a match cannot begin or end.
var (
	ErrMatchRunning = errors.New("another match is running")
	ErrMatchPlayed  = errors.New("a match with that ID has been played")
	ErrNoSuchMatch  = errors.New("that match is not running")
	ErrDraining     = errors.New("the server is about to stop")
)

// MatchLog is the record of one match that the server keeps in its store.
type MatchLog struct {
	trust.Audit
	// Signed is the Audit as a signed document. It is empty if the server has no audit key.
	Signed string `json:"signed,omitzero"`
}

// BeginMatch starts a match with an ID that has not been used before. If the operator has set a rotation, BeginMatch
// also changes to the rotation's next scene. Call it only on the goroutine that runs the server.
func (s *Server) BeginMatch(ctx context.Context, id string) error {
	err := s.checkCanBegin(ctx, id)
	rotation := s.config.Rotation
	if err == nil && len(rotation) > 0 {
		err = s.session.ChangeScene(rotation[s.matchesBegun%len(rotation)])
	}
	if err != nil {
		return fmt.Errorf("begin match %q: %w", id, err)
	}

	s.matchesBegun++
	s.match = &MatchLog{Audit: trust.Audit{
		Header:      trust.Header{ID: id, Subject: s.config.Name},
		Profile:     s.licensing.profile.ID,
		Protocol:    s.describeProtocol(),
		RulesetHash: s.rules.Hash(),
		Licence:     s.licensing.licence.ID,
		Scene:       s.session.Roster().Scene,
		Began:       trust.At(s.now),
	}}
	s.matchPeers = s.matchPeers[:0]
	s.logNewPlayers()
	return nil
}

// checkCanBegin returns why a match with this ID cannot begin, or nil if it can.
func (s *Server) checkCanBegin(ctx context.Context, id string) error {
	_, played, err := s.matchLogs.Get(ctx, id)
	if err != nil {
		return err
	}
	expires := s.licensing.licence.Expires
	licenceExpired := expires != 0 && trust.At(s.now) >= expires

	switch {
	case id == "" || len(id) > ledger.MaxID:
		return fmt.Errorf("its ID must have from 1 to %d bytes", ledger.MaxID)
	case s.match != nil:
		return ErrMatchRunning
	case played:
		return ErrMatchPlayed
	case s.isDraining():
		return ErrDraining
	case s.licensing.profile.Trust == session.Competitive && licenceExpired:
		return fmt.Errorf("the licence is refused: %w, at %v", trust.ErrExpired, expires)
	default:
		return nil
	}
}

// Match returns the ID of the running match, or an empty string between matches.
func (s *Server) Match() string {
	if s.match == nil {
		return ""
	}
	return s.match.ID
}

// logNewPlayers adds each player in the roster to the log of the running match, unless the log already has the player.
func (s *Server) logNewPlayers() {
	if s.match == nil {
		return
	}
	for _, member := range s.session.Roster().Members {
		if !slices.Contains(s.matchPeers, member.Peer) {
			s.matchPeers = append(s.matchPeers, member.Peer)
			s.match.Players = append(s.match.Players, member.Name)
		}
	}
}

// EndMatch ends the running match, and returns once the match's log has been written to the store. If EndMatch returns
// an error, the match is still running.
func (s *Server) EndMatch(ctx context.Context, id string, completed bool, result string) (log MatchLog, err error) {
	if s.match == nil || s.match.ID != id {
		return log, fmt.Errorf("end match %q: %w", id, ErrNoSuchMatch)
	}
	s.logNewPlayers()
	log = *s.match
	log.Issued = trust.At(s.now)
	log.Completed = completed
	log.Result = result

	if s.licensing.auditKey != nil {
		log.Signed, err = s.licensing.auditKey.Sign(log.Audit)
	}
	if err == nil {
		_, err = s.matchLogs.Commit(ctx, id, log)
	}
	if err != nil {
		return MatchLog{}, fmt.Errorf("end match %q: %w", id, err)
	}
	s.match = nil
	s.log.Info("match ended", "id", id, "completed", completed, "result", result)
	return log, nil
}
