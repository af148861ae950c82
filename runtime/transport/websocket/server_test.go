//go:build !js

package websocket

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/internal/testcert"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/async"
	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
)

// pipeListener is an in-memory net.Listener, for use in a synctest bubble. It is also a transport.Dialer that connects
// to itself.
type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
	ip     net.IP
	url    string
	tls    *tls.Config
}

func servePipes(t *testing.T, options ServerOptions) (*Server, *pipeListener) {
	t.Helper()
	listener, err := New(options.Options)
	must(t, err)
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	p := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{}), ip: net.IP{127, 0, 0, 1}}
	s := serve(p, listener, options)
	p.url = s.URL()
	t.Cleanup(func() { must(t, s.Close()) })
	return s, p
}

func (p *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipeListener) Close() error {
	p.once.Do(func() { close(p.closed) })
	return nil
}

func (p *pipeListener) Addr() net.Addr { return &net.TCPAddr{IP: p.ip, Port: 1} }

func (p *pipeListener) connect() net.Conn {
	near, far := net.Pipe()
	p.conns <- far
	return near
}

func (p *pipeListener) Dial() transport.Conn {
	connect := func(context.Context, string, string) (net.Conn, error) { return p.connect(), nil }
	client := &http.Client{Transport: &http.Transport{DialContext: connect, TLSClientConfig: p.tls}}
	return async.Dial(p.url, func(ctx context.Context) (async.Link, error) {
		return Dialer{URL: p.url}.connectWith(ctx, client)
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestConformance(t *testing.T) {
	conformance.Run(t, func(t *testing.T) (transport.Listener, transport.Dialer) {
		return servePipes(t, ServerOptions{})
	})
}

func TestAConnectionThatStopsShortOfJoiningIsClosed(t *testing.T) {
	for name, sent := range map[string]string{
		"silence":                 "",
		"half a request":          "GET / HTTP/1.1\r\nHost: a",
		"a body that never comes": "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 10\r\n\r\n",
		"a page":                  "GET / HTTP/1.1\r\nHost: a\r\n\r\n",
	} {
		synctest.Test(t, func(t *testing.T) {
			s, p := servePipes(t, ServerOptions{})
			conn := p.connect()
			must(t, conn.SetDeadline(time.Now().Add(limits.HandshakeTimeout+time.Second)))
			_, err := io.WriteString(conn, sent)
			must(t, err)
			_, err = io.ReadAll(conn)
			synctest.Wait()
			if err != nil || s.listener.acceptor.Waiting() != 0 {
				t.Errorf("%s: %v, and %d are waiting", name, err, s.listener.acceptor.Waiting())
			}
		})
	}
}

func TestConnectionsThatHaveNotJoinedAreBoundedInNumber(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, p := servePipes(t, ServerOptions{})
		var last net.Conn
		for range limits.MaxPendingHandshakes {
			last = p.connect()
		}
		start := time.Now()
		if _, err := p.connect().Read(make([]byte, 1)); !errors.Is(err, io.EOF) || time.Since(start) > 0 {
			t.Errorf("one too many: %v after %v", err, time.Since(start))
		}
		must(t, last.Close())
		synctest.Wait()
		client, server := conformance.Connect(t, s, p)
		time.Sleep(time.Minute)
		server.Write([]byte("still here"))
		synctest.Wait()
		if got, err := client.Receive(); string(got) != "still here" {
			t.Errorf("one that joined: %q, %v", got, err)
		}
	})
}

func TestTLSOutlivesAPanicInGetCertificate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		authority := testcert.NewAuthority(t)
		var served *tls.Certificate
		var log conformance.Log
		s, p := servePipes(t, ServerOptions{
			Logger: log.Logger(),
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
				return new(*served), nil
			},
		})
		p.tls = &tls.Config{RootCAs: authority.Pool}
		refused := p.Dial()
		conformance.Await(t, "a failure", func() bool {
			_, err := refused.Receive()
			return err != nil
		})
		log.Expect(t, `msg="GetCertificate panicked"`, 1)
		served = authority.Issue(-testcert.Day, testcert.Day)
		conformance.Connect(t, s, p)
		if !strings.HasPrefix(s.URL(), "wss://127.0.0.1:") {
			t.Errorf("the URL is %s", s.URL())
		}
	})
}

func TestAnUnencryptedPortOnTheNetworkGetsAWarning(t *testing.T) {
	for ip, warnings := range map[string]int{"127.0.0.1": 0, "0.0.0.0": 1} {
		var log conformance.Log
		port := &pipeListener{closed: make(chan struct{}), ip: net.ParseIP(ip)}
		must(t, serve(port, NewListener(), ServerOptions{Logger: log.Logger()}).Close())
		log.Expect(t, "not encrypted", warnings)
	}
}

// This test uses a real TCP port, because in-memory pipes have no kernel buffers and no connection resets.
func TestLastBytesArriveOverTCP(t *testing.T) {
	s, err := Listen("", ServerOptions{Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	client, server := conformance.Connect(t, s, Dialer{URL: s.URL()})
	sent := conformance.Noise(4 << 20)
	server.Hangup(sent)
	closed := make(chan error)
	go func() { closed <- s.Close() }()
	conformance.ExpectAll(t, client, sent, 0)
	must(t, <-closed)
}
