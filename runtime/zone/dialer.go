package zone

import (
	"errors"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/transport"
)

// Dialer returns a dialer with which a client's Connect joins a world of zones. The lobby argument is the lobby's
// address. The client calls dial to reach the lobby and each zone that it needs, and shows all the zones as one world.
// A panic in dial goes to the client's OnError, and counts as a connection that failed.
func Dialer(lobby string, dial func(address string) transport.Dialer) transport.Dialer {
	if dial == nil {
		return failedConn{errors.New("zone.Dialer was given a nil dial function")}
	}
	newRouter := func(connections *hooks.ConnectionSet, token string, timeout time.Duration) hooks.Router {
		r := &router{
			connections:  connections,
			dial:         dial,
			lobbyAddress: lobby,
			token:        token,
			timeout:      timeout,
			reporter:     throttledReporter{onError: connections.Report},
		}
		return r.update
	}
	// A client recognises the returned dialer by its type, and never calls its Dial method. So Dial is called only if
	// the game has wrapped the dialer, which cannot work, and Dial then fails with this advice.
	const advice = "zone.Dialer must go straight to Connect; wrap the dialers that its dial function returns"
	return hooks.NewZoneDialer(failedConn{errors.New(advice)}, newRouter)
}

// dialSafely calls the game's dial function. If that function panics or returns nil,
// dialSafely returns an error together with a dialer that fails with the same error.
func dialSafely(dial func(address string) transport.Dialer, address string) (transport.Dialer, error) {
	var dialer transport.Dialer
	err := fault.Safely(func() error {
		dialer = dial(address)
		if dialer == nil {
			return errors.New("the dial function returned nil")
		}
		return nil
	})
	if err != nil {
		return failedConn{err}, err
	}
	return dialer, nil
}

// failedConn is a connection that has already ended with an error. It is also a dialer that returns itself.
type failedConn struct{ err error }

func (f failedConn) Dial() transport.Conn     { return f }
func (f failedConn) Receive() ([]byte, error) { return nil, f.err }
func (failedConn) Room(time.Duration) int     { return 0 }
func (failedConn) SendDatagram([]byte)        {}
func (failedConn) ReceiveDatagram() []byte    { return nil }
func (failedConn) Write([]byte) bool          { return true }
func (failedConn) RemoteAddr() string         { return "" }
func (failedConn) Hangup([]byte)              {}
func (failedConn) Close() error               { return nil }
