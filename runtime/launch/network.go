package launch

import (
	"cmp"
	"errors"
	"log/slog"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/netgen-go/netgen/runtime/internal/ports"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
)

// ports returns the settings that say how players reach the server, with the name of each setting's flag.
func (f *Flags) ports() ports.Settings {
	return ports.Settings{
		Bind:           f.Bind,
		PublicHost:     f.NetPublicHost,
		Cert:           f.NetCert,
		Key:            f.NetKey,
		Origins:        ports.SplitList(f.NetOrigins),
		WebSocket:      f.NetWebSocket,
		TrustedProxies: ports.SplitList(f.NetTrustedProxies),
		WebSocketUDP:   f.NetWebSocketUDP,
		Names:          ports.FlagNames(),
	}
}

// validateListening returns every problem with the flags that say how a server listens.
func (f *Flags) validateListening() error {
	given := cmp.Or(f.NetPublicHost, f.NetCert, f.NetKey, f.NetOrigins, f.NetWebSocket, f.NetTrustedProxies) != ""
	if given && !f.listens() {
		return errors.New("--net-public-host, --net-cert, --net-key, --net-origins, " +
			"--net-websocket and --net-trusted-proxies need --host or --server")
	}
	return f.ports().Check()
}

// listen opens the ports that the flags ask for, and gives them to the session's server, which will close them.
func (f *Flags) listen(s *Session) error {
	settings := f.ports()
	options, err := settings.QUIC(slog.Default())
	if err != nil {
		return err
	}
	listener, err := quic.Listen(net.JoinHostPort(f.Bind, strconv.Itoa(f.Port)), options)
	if err != nil {
		return err
	}
	s.JoinAddress = listener.JoinAddress()
	s.Server.Listen(f.lagNetwork().Listener(listener))

	if settings.WebSocket == "" {
		return nil
	}
	sockets, socketURL, err := settings.ListenWebSocket(options, listener)
	if err != nil {
		return err
	}
	s.WebSocketURL = socketURL
	s.Server.Listen(f.lagNetwork().Listener(sockets))
	return nil
}

// dialer returns a WebSocket dialer if --connect is a ws:// or wss:// URL, and otherwise a QUIC dialer.
func (f *Flags) dialer() transport.Dialer {
	if u, err := url.Parse(strings.TrimSpace(f.Connect)); err == nil && ports.IsWebSocket(u) {
		return websocket.Dialer{URL: u.String()}
	}
	return quic.Dialer{Address: f.Connect}
}
