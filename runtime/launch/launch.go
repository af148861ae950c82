// Package launch gives a game the usual command-line flags for playing over a network.
//
//net:layer adapter
package launch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/inspect"
	"github.com/netgen-go/netgen/runtime/inspect/recording"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// updateInterval is how often [Session.Run] updates the game.
const updateInterval = 4 * time.Millisecond

// Game describes a game to [Flags.Start], in both its server and its client role.
//
// Three packages have a Game struct, and launch.Game is the one to start with. Use session.Game instead when the game
// needs a lobby, rejoining or host migration, and dedicated.Game to run such a session from an operator's settings.
type Game struct {
	// Protocol is the game's generated protocol.
	Protocol *world.Protocol
	// Server is the config for single player, --host and --server.
	Server server.Config
	// Client is the config for --connect.
	Client client.Config
	// Name is the name of the local player in single player and with --host, as [world.World.NameOf] returns it.
	Name string
}

// Session is a running game, which is either a server or a client. It has no lobby, and is not part of package session.
type Session struct {
	// Server is the running server, or nil with --connect.
	Server *server.Server
	// Client is the running client with --connect, and otherwise nil.
	Client *client.Client
	// JoinAddress is the address that other players pass to --connect. It is empty unless this machine listens.
	JoinAddress string
	// WebSocketURL is the URL at which the server accepts WebSockets. It is empty without --net-websocket.
	WebSocketURL string
	// InspectorURL is the URL of the inspector's page. It is empty without --inspect.
	InspectorURL string

	// stats is nil without --netstats.
	stats *statsLogger
	// stopInspector stops serving the inspector's page. It does nothing without --inspect.
	stopInspector func()
	// stopRecording finishes the recording and closes its file. It does nothing without --record.
	stopRecording func() error
}

// Start starts a game in the role that the flags ask for.
func (f *Flags) Start(game Game) (*Session, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	if game.Protocol == nil {
		return nil, errors.New("launch: Game.Protocol is nil; set it to the Protocol of the game's generated code")
	}

	s := &Session{
		stopInspector: func() {},
		stopRecording: func() error { return nil },
	}
	start := f.startServer
	if f.Connect != "" {
		start = f.startClient
	}
	if err := start(s, game); err != nil {
		return nil, err
	}

	if f.NetStats {
		s.stats = &statsLogger{logger: slog.Default()}
	}
	if f.Inspect {
		if err := s.startInspector(); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func (f *Flags) startClient(s *Session, game Game) (err error) {
	s.Client, err = client.New(game.Protocol, game.Client)
	if err != nil {
		return err
	}
	if f.Record != "" {
		if err := s.startRecording(f.Record); err != nil {
			return errors.Join(fmt.Errorf("--record: %w", err), s.Close())
		}
	}
	s.Client.Connect(f.lagNetwork().Dialer(f.dialer()))
	return nil
}

// startServer creates the server, adds the local player unless the server is dedicated, and opens any ports.
func (f *Flags) startServer(s *Session, game Game) (err error) {
	s.Server, err = server.New(game.Protocol, game.Server)
	if err != nil {
		return err
	}
	if !f.Server {
		_, err = s.Server.Local(game.Name)
	}
	if err == nil && f.listens() {
		err = f.listen(s)
	}
	if err != nil {
		return errors.Join(err, s.Server.Close())
	}
	return nil
}

func (s *Session) startInspector() (err error) {
	var inspector inspect.Inspector
	inspector.Watch(s.World())
	ctx, stop := context.WithCancel(context.Background())
	s.stopInspector = stop
	s.InspectorURL, err = inspector.Serve(ctx, 0)
	if err == nil {
		slog.Info("netgen inspector", "url", s.InspectorURL)
	}
	return err
}

// startRecording records what the client receives in a new file. It fails if the file already exists.
func (s *Session) startRecording(name string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	recorder, err := recording.Start(s.World(), file)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	s.stopRecording = sync.OnceValue(func() error { return errors.Join(recorder.Close(), file.Close()) })
	return nil
}

// World returns the session's world.
func (s *Session) World() *world.World {
	if s.Client != nil {
		return s.Client.World()
	}
	return s.Server.World()
}

// Update does the work that is due at the given time. Call it from the game's own loop. On a client, it returns an
// error once the client has been disconnected.
func (s *Session) Update(now time.Time) error {
	if s.Client != nil {
		s.Client.Update(now)
		s.stats.logClient(now, s.Client)
		return s.Client.Err()
	}
	s.Server.Update(now)
	s.stats.logServer(now, s.Server)
	return nil
}

// Run updates the session until ctx is done, and then closes it. It is for a game with no loop of its own.
func (s *Session) Run(ctx context.Context) error {
	if ctx == nil {
		return errors.New("launch: Run needs a context, such as context.Background()")
	}
	updates := time.Tick(updateInterval)
	for {
		select {
		case <-ctx.Done():
			return s.Close()
		case now := <-updates:
			if err := s.Update(now); err != nil {
				return errors.Join(err, s.Close())
			}
		}
	}
}

// Close stops the server or the client, together with any inspector and recording.
func (s *Session) Close() error {
	s.stopInspector()
	if s.Client != nil {
		return errors.Join(s.Client.Close(), s.stopRecording())
	}
	return s.Server.Close()
}
