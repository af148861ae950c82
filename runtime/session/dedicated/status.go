package dedicated

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
)

const (
	publishEvery = 250 * time.Millisecond
	// stalledAfter is how long the game may go without an update and still be healthy.
	stalledAfter = 5 * time.Second
)

// Status is what anyone who can reach the query port is told. It has no player's name or address.
type Status struct {
	Name        string    `json:"name"`
	MOTD        string    `json:"motd"`
	Token       string    `json:"token"`
	Profile     string    `json:"profile"`
	Protocol    string    `json:"protocol"`
	Ruleset     string    `json:"ruleset"`
	RulesetHash string    `json:"ruleset_hash"`
	Licence     string    `json:"licence"`
	Password    bool      `json:"password"`
	Players     int       `json:"players"`
	Slots       int       `json:"slots"`
	Scene       string    `json:"scene"`
	Match       string    `json:"match"`
	Draining    bool      `json:"draining"`
	At          time.Time `json:"at"`
}

// Status returns the last that was published. Any goroutine may call it.
func (s *Server) Status() Status { return *s.status.Load() }

func (s *Server) publish() {
	roster := s.session.Roster()
	s.status.Store(&Status{
		Name: s.config.Name, MOTD: s.config.MOTD, Token: s.session.Token().String(), Profile: s.profile.ID, Protocol: s.protocol(),
		Ruleset: s.ruleset, RulesetHash: s.rules.Hash(), Licence: s.licenceState, Password: s.config.Password != "",
		Players: len(roster.Members), Slots: *s.config.Slots, Scene: roster.Scene, Match: s.Match(), Draining: !s.drainBy.IsZero(), At: s.now,
	})
}

// protocol names each package with its version, or its hash if it is not locked.
func (s *Server) protocol() string {
	var parts []string
	for _, pkg := range s.session.Token().Packages {
		version := pkg.Version().String()
		if pkg.Version() == (protocol.Version{}) {
			version = fmt.Sprintf("%08x", uint32(pkg.Hashes[0]))
		}
		parts = append(parts, pkg.Name+"@"+version)
	}
	return strings.Join(parts, ",")
}

// Summary is the line that says what has started.
func (s *Server) Summary() string {
	t := s.Status()
	return fmt.Sprintf("name=%q profile=%s protocol=%s ruleset=%s#%s licence=%s slots=%d query=http://%s",
		t.Name, t.Profile, t.Protocol, t.Ruleset, t.RulesetHash, t.Licence, t.Slots, s.query.Addr())
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(s.Status()) // the asker has gone
	})
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		switch status := s.Status(); {
		case status.Draining:
			http.Error(w, "draining", http.StatusServiceUnavailable)
		case time.Since(status.At) > stalledAfter:
			http.Error(w, "stalled", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "ok")
		}
	})
	return mux
}
