package dedicated

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
)

const (
	// statusInterval is how often a running server publishes its status.
	statusInterval = 250 * time.Millisecond
	// stalledAfter is how old the published status may be before the health check fails.
	stalledAfter = 5 * time.Second
	// queryTimeout limits both the reading of a request and the writing of a response on the query port.
	queryTimeout = 5 * time.Second
)

// Status is what the query port serves to anyone who can reach that port. It includes no player's name or address.
type Status struct {
	// Name is the server's name.
	Name string `json:"name"`
	// MOTD is the message of the day.
	MOTD string `json:"motd"`
	// Token is the invitation with which players join.
	Token string `json:"token"`
	// Profile is the ID of the server's profile.
	Profile string `json:"profile"`
	// Protocol lists each package of the protocol with its version, as name@version with commas between.
	Protocol string `json:"protocol"`
	// Ruleset is the name of the chosen ruleset.
	Ruleset string `json:"ruleset"`
	// RulesetHash is the [Ruleset.Hash] of the rules in force, including the operator's changes.
	RulesetHash string `json:"ruleset_hash"`
	// Licence is the ID of the server's licence, or "none" or "refused".
	Licence string `json:"licence"`
	// Password is true if players need a password to join.
	Password bool `json:"password"`
	// Players counts the players, including those who are away.
	Players int `json:"players"`
	// Slots is the most players that the server takes.
	Slots int `json:"slots"`
	// Scene is the name of the current scene.
	Scene string `json:"scene"`
	// Match is the ID of the running match, or empty between matches.
	Match string `json:"match"`
	// Draining is true once the server has been told to stop.
	Draining bool `json:"draining"`
	// At is when this status was published.
	At time.Time `json:"at"`
	// Tickets is true if players need a ticket to join.
	Tickets bool `json:"tickets"`
	// WebSocket is the URL that players can dial. It is empty if the server accepts no WebSockets, or accepts them
	// through a proxy.
	WebSocket string `json:"websocket,omitzero"`
}

// Status returns the most recently published status. Any goroutine may call it.
func (s *Server) Status() Status { return *s.status.Load() }

// publishStatus makes the server's current state visible to [Server.Status] and to the query port.
func (s *Server) publishStatus() {
	roster := s.session.Roster()
	status := &Status{
		Name:        s.config.Name,
		MOTD:        s.config.MOTD,
		Token:       s.session.Token().String(),
		Profile:     s.licensing.profile.ID,
		Protocol:    s.describeProtocol(),
		Ruleset:     s.rulesetName,
		RulesetHash: s.rules.Hash(),
		Licence:     s.licensing.licenceStatus(),
		Password:    s.config.Password != "",
		Players:     len(roster.Members),
		Slots:       *s.config.Slots,
		Scene:       roster.Scene,
		Match:       s.Match(),
		Draining:    s.isDraining(),
		At:          s.now,
		Tickets:     s.config.NetTicketKey != "",
	}
	if len(s.config.NetTrustedProxies) == 0 {
		status.WebSocket = s.webSocketURL
	}
	s.status.Store(status)
}

// describeProtocol lists each package of the protocol with its version. A package without a net_lock.go file has no
// version, and is listed with its layout hash.
func (s *Server) describeProtocol() string {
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

// Summary returns one line that describes the server's settings, to print when the server starts.
func (s *Server) Summary() string {
	status := s.Status()
	line := fmt.Sprintf("name=%q profile=%s protocol=%s ruleset=%s#%s licence=%s slots=%d query=http://%s",
		status.Name, status.Profile, status.Protocol, status.Ruleset, status.RulesetHash, status.Licence, status.Slots,
		s.queryListener.Addr())
	if s.webSocketURL != "" {
		line += " websocket=" + s.webSocketURL
	}
	return line
}

// openQueryPort starts the HTTP server that serves the status and the health check.
func (s *Server) openQueryPort() (err error) {
	s.queryListener, err = net.Listen("tcp", net.JoinHostPort(s.config.Bind, strconv.Itoa(*s.config.QueryPort)))
	if err != nil {
		return fmt.Errorf("query_port: %w", err)
	}
	// A request can arrive before the first status has been published.
	s.status.Store(&Status{})

	httpServer := &http.Server{Handler: s.queryHandler(), ReadTimeout: queryTimeout, WriteTimeout: queryTimeout}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		_ = httpServer.Serve(s.queryListener) // Serve returns only when the HTTP server is closed.
	}()
	s.closers = append(s.closers, func() error {
		err := httpServer.Close()
		<-stopped
		return err
	})
	return nil
}

func (s *Server) queryHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(s.Status()) // An error means only that the HTTP client has gone.
	})
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		status := s.Status()
		switch {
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
