// Package embedded runs a NATS server inside the program, so that a world needs nothing installed.
// It is a separate package because the NATS server adds about 12 MB to a program.
//
//net:layer adapter
package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
)

// errDirInUse is followed by the name of a directory that another server has locked.
var errDirInUse = errors.New("another server is using")

// Options is a server's settings. Every field is optional.
type Options struct {
	// Dir is the directory in which worlds are stored. Without a Dir, worlds last until Close.
	Dir string
	// Address is an IP address and a port to listen on. The default is a free port on loopback.
	Address string
	// Token is the secret that clients must give. It is required unless Address is a loopback address.
	// The token travels unencrypted, so use the server only on a private network.
	Token string
	// Logger receives the warnings and errors of NATS. The default is [slog.Default].
	Logger *slog.Logger
}

// Server is a NATS server with JetStream. It writes data to disk before it acknowledges the data.
type Server struct {
	nats *server.Server
	url  string
	// temporaryDir holds the worlds if the options have no Dir. Close removes it.
	temporaryDir string
	// lock keeps other servers out of the options' Dir. It is nil if there is no Dir.
	lock *flock.Flock
	// dirToChecksum is the directory for whose files Close must write checksums. It is set to the options' Dir once
	// NATS has started, and Close clears it.
	dirToChecksum string
}

// Start returns a server once the server accepts connections.
// Start refuses a Dir whose files have changed since the last server that used the Dir was closed.
func Start(ctx context.Context, o Options) (*Server, error) {
	if ctx == nil {
		return nil, errors.New("start NATS: the context is nil")
	}
	address, err := netip.ParseAddrPort(cmp.Or(o.Address, "127.0.0.1:0"))
	if err != nil {
		return nil, fmt.Errorf("the address for NATS must be such as 127.0.0.1:4222: %w", err)
	}
	if !address.Addr().IsLoopback() && o.Token == "" {
		return nil, fmt.Errorf("NATS on %v needs a Token, since whoever reaches it controls the world", address)
	}
	s := &Server{}
	if err := s.prepareDir(o.Dir); err != nil {
		return nil, err
	}
	s.nats, err = server.NewServer(&server.Options{
		Host:          address.Addr().String(),
		Port:          cmp.Or(int(address.Port()), server.RANDOM_PORT),
		Authorization: o.Token,
		NoSigs:        true,
		JetStream:     true,
		StoreDir:      cmp.Or(o.Dir, s.temporaryDir),
		// By default NATS syncs its files every two minutes, so a power cut could undo a hand-off.
		SyncAlways: true,
	})
	if err == nil {
		err = s.startAndWait(ctx, cmp.Or(o.Logger, slog.Default()))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start NATS: %w", err), s.Close())
	}
	s.url = urlOf(s.nats.Addr().(*net.TCPAddr), o.Token)
	s.dirToChecksum = o.Dir
	return s, nil
}

// prepareDir locks and checks the given directory, or creates a temporary directory if dir is empty.
func (s *Server) prepareDir(dir string) (err error) {
	if dir == "" {
		s.temporaryDir, err = os.MkdirTemp("", "netgen-nats-")
		return err
	}
	if err := s.lockDir(dir); err != nil {
		return fmt.Errorf("the directory for NATS: %w", err)
	}
	if err := verifyAndRemoveChecksums(dir); err != nil {
		return errors.Join(fmt.Errorf("the directory for NATS: %w", err), s.Close())
	}
	return nil
}

// lockDir keeps a second server out of a directory. NATS has no such
// lock of its own, and two servers would both run the world and corrupt its files.
func (s *Server) lockDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	s.lock = flock.New(filepath.Join(dir, "lock"))
	locked, err := s.lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("%w %s", errDirInUse, dir)
	}
	return err
}

// startAndWait starts NATS, and returns once NATS accepts connections or has failed.
func (s *Server) startAndWait(ctx context.Context, logger *slog.Logger) error {
	adapter := logAdapter{logger: logger, fatal: make(chan error, 1)}
	s.nats.SetLogger(adapter, false, false)
	s.nats.Start()
	for !s.nats.ReadyForConnections(10 * time.Millisecond) {
		select {
		case err := <-adapter.fatal:
			return err
		case <-ctx.Done():
			return ctx.Err()
		default:
		}
	}
	return nil
}

// URL returns the URL for connecting to the server. The URL includes the token.
func (s *Server) URL() string { return s.url }

func urlOf(address *net.TCPAddr, token string) string {
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	u := url.URL{Scheme: "nats", Host: net.JoinHostPort(host, strconv.Itoa(address.Port))}
	if token != "" {
		u.User = url.User(token)
	}
	return u.String()
}

// Close stops the server.
func (s *Server) Close() error {
	if s.nats != nil {
		s.nats.Shutdown()
		s.nats.WaitForShutdown()
	}
	if s.lock == nil {
		return os.RemoveAll(s.temporaryDir)
	}
	var err error
	if s.dirToChecksum != "" {
		err = writeChecksums(s.dirToChecksum)
		s.dirToChecksum = ""
	}
	return errors.Join(err, s.lock.Unlock())
}
