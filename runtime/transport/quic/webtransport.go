package quic

import (
	"context"
	"net/http"

	quicgo "github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/netgen-go/netgen/runtime/transport/internal/pump"
)

// httpStreams is what HTTP/3 and one WebTransport session need, of each kind, with some to spare.
const httpStreams = 8

type connKey struct{}

// newWebTransport returns the server for the connections that browsers make.
func (l *Listener) newWebTransport(origins []string) *webtransport.Server {
	server := &webtransport.Server{CheckOrigin: func(r *http.Request) bool { return pump.AllowsOrigin(r, origins) }}
	server.H3 = &http3.Server{
		// A session does not give out its connection, which has the congestion window.
		ConnContext: func(ctx context.Context, conn *quicgo.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, conn)
		},
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			session, err := server.Upgrade(w, r)
			if err != nil {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			conn := r.Context().Value(connKey{}).(*quicgo.Conn)
			l.serve(conn, func(ctx context.Context) (pump.Link, error) {
				stream, err := session.AcceptStream(ctx)
				return newLink(conn, session, stream), err
			})
		}),
	}
	return server
}
