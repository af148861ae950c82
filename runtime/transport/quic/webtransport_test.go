package quic

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	quicgo "github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/async"
	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
)

const page = "https://html.itch.zone"

// fakeBrowser joins over WebTransport as a browser does. A test can also run its steps one at a time, to stop partway.
type fakeBrowser struct {
	endpoint *endpoint
	server   net.Addr
}

func newFakeBrowser(t *testing.T) (*Listener, fakeBrowser) {
	l, d := simulated(t, 10*time.Millisecond, 0, Options{Origins: []string{"https://*.itch.zone"}})
	e, err := openEndpoint(d.PacketConn, "")
	must(t, err)
	t.Cleanup(func() { must(t, e.release()) })
	return l, fakeBrowser{endpoint: e, server: l.endpoint.quic.Conn.LocalAddr()}
}

func (v fakeBrowser) handshake(ctx context.Context, protocol string) (*quicgo.Conn, error) {
	config := &tls.Config{
		InsecureSkipVerify: true,
		NextProtos:         []string{protocol},
		CurvePreferences:   []tls.CurveID{tls.X25519},
	}
	return v.endpoint.quic.Dial(ctx, v.server, config, quicConfig(httpStreams, httpStreams))
}

// speakHTTP starts HTTP/3 on a connection. Like Safari, it negotiates WebTransport flow control, which lets a client
// request several sessions.
func speakHTTP(conn *quicgo.Conn) (*webtransport.ClientConn, error) {
	config := &webtransport.Config{MaxIncomingStreams: 1, MaxIncomingUniStreams: 1, MaxIncomingData: 1 << 30}
	return (&webtransport.Transport{Config: config}).NewClientConn(conn)
}

func askForSession(ctx context.Context, client *webtransport.ClientConn, origin string) (*webtransport.Session, error) {
	_, session, err := client.Dial(ctx, "https://127.0.0.1:2/", http.Header{"Origin": {origin}})
	return session, err
}

func (v fakeBrowser) Dial() transport.Conn {
	return async.Dial("", func(ctx context.Context) (async.Link, error) {
		conn, err := v.handshake(ctx, http3.NextProtoH3)
		if err != nil {
			return nil, err
		}
		client, err := speakHTTP(conn)
		if err != nil {
			return nil, err
		}
		session, err := askForSession(ctx, client, page)
		if err != nil {
			return nil, err
		}
		stream, err := session.OpenStream()
		return new(endpoint).newLink("webtransport", conn, session, stream), err
	})
}

func TestWebTransportConformance(t *testing.T) {
	conformance.Run(t, func(t *testing.T) (transport.Listener, transport.Dialer) { return newFakeBrowser(t) })
}

func TestAConnectionThatStopsShortOfJoiningIsClosed(t *testing.T) {
	for name, c := range map[string]struct {
		protocol string
		// origins holds the Origin header of each session request.
		origins []string
		// granted says whether each session request must succeed.
		granted []bool
	}{
		"QUIC with no stream":    {protocol: alpn},
		"HTTP/3 with no request": {protocol: http3.NextProtoH3},
		"a refused origin": {
			protocol: http3.NextProtoH3,
			origins:  []string{"https://itch.zone.evil.example"},
			granted:  []bool{false},
		},
		"a session with no stream": {
			protocol: http3.NextProtoH3,
			origins:  []string{page},
			granted:  []bool{true},
		},
		"a second session": {
			protocol: http3.NextProtoH3,
			origins:  []string{page, page},
			granted:  []bool{true, false},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				l, v := newFakeBrowser(t)
				start := time.Now()
				conn, err := v.handshake(t.Context(), c.protocol)
				must(t, err)
				var client *webtransport.ClientConn
				if c.origins != nil {
					client, err = speakHTTP(conn)
					must(t, err)
				}
				for i, origin := range c.origins {
					time.Sleep(4 * time.Second) // A later request must not extend the handshake timeout.
					if _, err := askForSession(t.Context(), client, origin); (err == nil) != c.granted[i] {
						t.Errorf("request %d: %v", i+1, err)
					}
				}
				select {
				case <-conn.Context().Done():
				case <-time.After(time.Minute):
				}
				open := time.Since(start)
				if open.Round(time.Second) != limits.HandshakeTimeout || l.acceptor.Waiting() != 0 {
					t.Errorf("it was open for %v, and %d are waiting", open, l.acceptor.Waiting())
				}
			})
		})
	}
}

func TestAConnectionThatJoinedIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, v := newFakeBrowser(t)
		client, server := conformance.Connect(t, l, v)
		time.Sleep(10 * time.Minute)
		expectStream(t, client, server)
	})
}

func TestConnectionsThatHaveNotJoinedAreBoundedInNumber(t *testing.T) {
	for _, protocol := range []string{alpn, http3.NextProtoH3} {
		synctest.Test(t, func(t *testing.T) {
			l, v := newFakeBrowser(t)
			for range limits.MaxPendingHandshakes - 1 {
				_, err := l.acceptor.Reserve()
				must(t, err)
			}
			last, err := v.handshake(t.Context(), protocol)
			must(t, err)
			_, err = v.handshake(t.Context(), protocol)
			if err == nil {
				err = errors.New("it was let in")
			}
			expectError(t, withAdvice(err), "too many clients")
			must(t, last.CloseWithError(0, ""))
			time.Sleep(time.Second)
			conformance.Connect(t, l, v)
		})
	}
}

func TestTheSettingsThatSafariNeeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, v := newFakeBrowser(t)
		conn, err := v.handshake(t.Context(), http3.NextProtoH3)
		must(t, err)
		client := (&http3.Transport{EnableDatagrams: true}).NewClientConn(conn)
		<-client.ReceivedSettings()
		for name, id := range map[string]uint64{
			"MAX_SESSIONS":             0x14e9cd29,
			"INITIAL_MAX_DATA":         0x2b61,
			"INITIAL_MAX_STREAMS_UNI":  0x2b64,
			"INITIAL_MAX_STREAMS_BIDI": 0x2b65,
		} {
			if client.Settings().Other[id] == 0 {
				t.Errorf("WT_%s is not set", name)
			}
		}
	})
}
