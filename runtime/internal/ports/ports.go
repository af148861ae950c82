// Package ports turns an operator's settings for certificates, origins and WebSockets into listeners. Packages
// launch, dedicated and serve share it.
package ports

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/netgen-go/netgen/runtime/transport/certificate"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

// maxHostName is the most bytes that DNS allows in a host name.
const maxHostName = 253

// Settings says how players reach a server. Every field except Names is optional.
type Settings struct {
	// Bind is the interface on which the WebSocket listens if the WebSocket URL has no host.
	Bind string
	// PublicHost is the host name or IP address that players are told to join.
	PublicHost string
	// Cert is the PEM file of a certificate chain.
	Cert string
	// Key is the PEM file of the private key for Cert.
	Key string
	// Origins lists the web origins from which browsers may join, over both QUIC and WebSockets.
	Origins []string
	// WebSocket is where to listen for WebSockets, such as "ws://127.0.0.1:8080" or "wss://:443".
	WebSocket string
	// TrustedProxies lists the reverse proxies in front of the WebSocket.
	TrustedProxies []string
	// WebSocketUDP is the public "host:port" of the QUIC port. Native clients that join by WebSocket are offered that
	// address for their datagrams (the "lean path"). Setting it declares that the WebSocket is behind TLS.
	WebSocketUDP string
	// Names holds the names by which error messages refer to the settings above.
	Names Names
}

// Names holds the operator's name for each field of [Settings], which is a flag or a key in a config file.
type Names struct {
	Bind           string
	PublicHost     string
	Cert           string
	Key            string
	Origins        string
	WebSocket      string
	TrustedProxies string
	WebSocketUDP   string
}

// Check returns every problem with the settings. It opens no port and reads no file.
func (s Settings) Check() error {
	var problems []error
	require := func(ok bool, format string, args ...any) {
		if !ok {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}

	names := s.Names
	require(s.PublicHost == "" || isHost(s.PublicHost),
		"%s is %q; it must be a name or an IP address that players can reach, "+
			"such as play.example.com, with no port, scheme or brackets",
		names.PublicHost, s.PublicHost)
	require((s.Cert == "") == (s.Key == ""), "%s and %s need each other", names.Cert, names.Key)
	require(len(s.TrustedProxies) == 0 || s.WebSocket != "",
		"%s needs %s, since only a WebSocket passes through an HTTP proxy", names.TrustedProxies, names.WebSocket)
	if s.WebSocketUDP != "" {
		require(s.WebSocket != "", "%s needs %s", names.WebSocketUDP, names.WebSocket)
		require(isHostAndPort(s.WebSocketUDP),
			"%s is %q; it must be where players reach the game's UDP port, such as play.example.com:7777",
			names.WebSocketUDP, s.WebSocketUDP)
	}
	if s.WebSocket != "" {
		address, err := s.WebSocketAddress()
		problems = append(problems, err)
		require(!address.Secure || s.Cert != "",
			"%s with wss:// needs %s and %s; behind a proxy that has the certificate, use ws://",
			names.WebSocket, names.Cert, names.Key)
	}
	return errors.Join(append(problems, s.checkOriginsAndProxies())...)
}

// isHost reports whether host is a host name or an IP address that players could dial.
func isHost(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return !ip.IsUnspecified()
	}
	// The last label must not consist only of digits, because such a name is a mistyped IP address.
	return len(host) <= maxHostName && regexp.MustCompile(`^([\w-]+\.)*[\w-]*[A-Za-z_-][\w-]*\.?$`).MatchString(host)
}

// isHostAndPort reports whether address is a "host:port" that players could dial.
func isHostAndPort(address string) bool {
	host, port, err := net.SplitHostPort(address)
	number, portErr := strconv.ParseUint(port, 10, 16)
	return err == nil && portErr == nil && number != 0 && isHost(host)
}

// Address is where a WebSocket listens.
type Address struct {
	// Host is the IP address or name of the interface to listen on.
	Host string
	// Port is the TCP port. Zero means any free port.
	Port int
	// Secure is true if the WebSocket is served over TLS.
	Secure bool
}

// WebSocketAddress parses the WebSocket setting.
func (s Settings) WebSocketAddress() (Address, error) {
	errMalformed := fmt.Errorf("%s is %q; it must be ws://IP:PORT or wss://IP:PORT, where no IP means that of %s",
		s.Names.WebSocket, s.WebSocket, s.Names.Bind)
	u, err := url.Parse(s.WebSocket)
	if err != nil || !IsWebSocket(u) || strings.Trim(u.Path, "/") != "" {
		return Address{}, errMalformed
	}
	host := u.Hostname()
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	// The check with ParseIP admits 0.0.0.0, which a server can listen on although players cannot dial it.
	hostIsValid := host == "" || isHost(host) || net.ParseIP(host) != nil
	if err != nil || !hostIsValid {
		return Address{}, errMalformed
	}
	return Address{Host: cmp.Or(host, s.Bind), Port: int(port), Secure: u.Scheme == "wss"}, nil
}

// IsWebSocket reports whether u is a ws:// or wss:// URL with a host.
func IsWebSocket(u *url.URL) bool { return (u.Scheme == "ws" || u.Scheme == "wss") && u.Host != "" }

// QUIC returns the options for the QUIC listener. If the settings name a certificate, QUIC loads the certificate and
// checks that it is valid for PublicHost.
func (s Settings) QUIC(logger *slog.Logger) (quic.Options, error) {
	options := quic.Options{PublicHost: s.PublicHost, Origins: s.Origins, Logger: logger}
	if s.Cert == "" {
		return options, nil
	}
	files, err := certificate.Load(s.Cert, s.Key, logger)
	if err != nil {
		return options, fmt.Errorf("%s: %w", s.Names.Cert, err)
	}
	options.GetCertificate = files.GetCertificate
	if s.PublicHost == "" {
		return options, nil
	}
	current, err := files.GetCertificate(nil)
	if err == nil {
		err = current.Leaf.VerifyHostname(s.PublicHost)
	}
	if err != nil {
		const format = "%s is not for %s, so players would refuse it: %w"
		return options, fmt.Errorf(format, s.Names.Cert, s.Names.PublicHost, err)
	}
	return options, nil
}
