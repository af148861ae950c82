//go:build !js

package websocket

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/netgen-go/netgen/internal/testcert"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/async"
	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

// trustingDialer is a Dialer that trusts a test's certificate authority.
type trustingDialer struct {
	Dialer
	authority *testcert.Authority
}

func (d trustingDialer) Dial() transport.Conn {
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: d.authority.Pool}}}
	return async.Dial(d.URL, func(ctx context.Context) (async.Link, error) { return d.connectWith(ctx, client) })
}

func listenOnUDP(t *testing.T) *quic.Listener {
	t.Helper()
	udp, err := quic.Listen("", quic.Options{Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	t.Cleanup(func() { must(t, udp.Close()) })
	return udp
}

func TestTheLeanPathIsOfferedOnlyOverTLSToAClientThatAsks(t *testing.T) {
	udp := listenOnUDP(t)
	port := udp.LeanPort()
	udpAddress, _, _ := strings.Cut(udp.JoinAddress(), "#")
	behindProxy := LeanOptions{Port: port, BehindTLS: true, PublicAddress: udpAddress}
	authority := testcert.NewAuthority(t)
	certificate := authority.Issue(-testcert.Day, testcert.Day)

	for name, c := range map[string]struct {
		lean           LeanOptions
		tls, clientOff bool
		want           string
	}{
		"over TLS":            {lean: LeanOptions{Port: port}, tls: true, want: "srtp"},
		"behind a proxy":      {lean: behindProxy, want: "srtp"},
		"unencrypted":         {lean: LeanOptions{Port: port}, want: "websocket"},
		"with no port":        {tls: true, want: "websocket"},
		"the client declines": {lean: LeanOptions{Port: port}, tls: true, clientOff: true, want: "websocket"},
	} {
		t.Run(name, func(t *testing.T) {
			options := ServerOptions{Options: Options{Lean: c.lean}, Logger: slog.New(slog.DiscardHandler)}
			if c.tls {
				options.GetCertificate = func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
					return certificate, nil
				}
			}
			s, err := Listen("", options)
			must(t, err)
			t.Cleanup(func() { must(t, s.Close()) })
			dialer := trustingDialer{Dialer: Dialer{URL: s.URL(), DisableLean: c.clientOff}, authority: authority}
			client, server := conformance.Connect(t, s, dialer)

			// These exchanges take more round trips than the lean path needs to start.
			for range 20 {
				client.SendDatagram([]byte("ping"))
				conformance.Await(t, "an echo", func() bool {
					if p := server.ReceiveDatagram(); p != nil {
						server.SendDatagram(p)
					}
					return string(client.ReceiveDatagram()) == "ping"
				})
			}
			conformance.AwaitPath(t, c.want, client, server)
			if traffic := transport.TrafficOf(server); traffic.BytesSent < 20*50 || traffic.BytesReceived < 20*50 {
				t.Errorf("the server counted %+v", traffic)
			}
		})
	}
}

func TestLeanOptionsThatCannotWorkFailAtTheCall(t *testing.T) {
	port := listenOnUDP(t).LeanPort()
	for _, options := range []LeanOptions{
		{BehindTLS: true},
		{Port: port, PublicAddress: "play.example.com"},
		{Port: port, PublicAddress: "play.example.com:0"},
		{Port: port, PublicAddress: "udp://play.example.com:7777"},
	} {
		if _, err := New(Options{Lean: options}); err == nil || !strings.Contains(err.Error(), "Options.Lean") {
			t.Errorf("%+v: got %v", options, err)
		}
	}
}
