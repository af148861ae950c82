package quic

import (
	"context"
	"net/http"
	"sync/atomic"

	quicgo "github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/netgen-go/netgen/runtime/transport/internal/async"
	"github.com/netgen-go/netgen/runtime/transport/internal/origin"
)

const (
	// httpStreams is the limit for both two-way and one-way streams. It covers HTTP/3 and one WebTransport session,
	// with a few streams to spare.
	httpStreams = 8
	// maxHeaderBytes is ample for a request that opens a session, which carries no cookies.
	maxHeaderBytes = 16 << 10
	// maxSessionData is a WebTransport flow-control limit that is too high ever to be reached. QUIC's own flow control
	// already limits a session's memory.
	maxSessionData = 1 << 60
)

// browserConn is a browser's HTTP/3 connection, which may carry only one WebTransport session.
type browserConn struct {
	// conn is kept because the pacer needs the congestion window, which a WebTransport session does not expose.
	conn *quicgo.Conn
	// hasSession is true while a session is being set up, and stays true if that succeeds.
	hasSession atomic.Bool
}

// browserKey is the context key under which a request stores its *browserConn.
type browserKey struct{}

// newWebTransport returns the server for the connections that browsers make.
func (l *Listener) newWebTransport(origins origin.Policy) *webtransport.Server {
	return &webtransport.Server{
		CheckOrigin: func(r *http.Request) bool { return origins.Allows(r.Header.Get("Origin"), r.Host) },
		// Safari refuses a server that does not state all three limits.
		Config: &webtransport.Config{
			MaxIncomingStreams:    httpStreams,
			MaxIncomingUniStreams: httpStreams,
			MaxIncomingData:       maxSessionData,
		},
		H3: &http3.Server{
			MaxHeaderBytes: maxHeaderBytes,
			ConnContext: func(ctx context.Context, conn *quicgo.Conn) context.Context {
				return context.WithValue(ctx, browserKey{}, &browserConn{conn: conn})
			},
			Handler: http.HandlerFunc(l.upgrade),
		},
	}
}

// upgrade turns an HTTP request into a WebTransport session, and returns when the session ends.
func (l *Listener) upgrade(w http.ResponseWriter, r *http.Request) {
	browser := r.Context().Value(browserKey{}).(*browserConn)
	// A second session is refused, because a connection has only one place in the backlog and closes with its session.
	hadSession := browser.hasSession.Swap(true)
	if hadSession {
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	session, err := l.webTransport.Upgrade(w, r)
	if err != nil {
		browser.hasSession.Store(false)
		w.WriteHeader(http.StatusForbidden)
		return
	}
	l.serve(browser.conn, func(ctx context.Context) (async.Link, error) {
		stream, err := session.AcceptStream(ctx)
		if err != nil {
			return nil, err
		}
		return l.endpoint.newLink("webtransport", browser.conn, session, stream).start(l.addLeanPath), nil
	})
}
