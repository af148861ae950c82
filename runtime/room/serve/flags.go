//go:build !js

package serve

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/ports"
)

// Flags holds the command-line flags of a server of rooms. Those that package launch also has mean the same there.
type Flags struct {
	// Bind is the IP address of the interface on which to listen for players. The default is loopback.
	Bind string
	// Port is the number of both the UDP port for QUIC and the TCP port for HTTP. Zero means any free ports.
	Port int
	// Admin is the "host:port" of the operator's pages, which players must not reach. If it is empty there are none.
	Admin string
	// Drain is how long the server waits for its rooms to move or end after SIGTERM. The default is 10 minutes.
	// Zero means that default, unless Register has been called, because "--drain 0" asks for no wait.
	Drain time.Duration

	// NetPublicHost is the host name or IP address at which players reach this process.
	NetPublicHost string
	// NetCert is the PEM file of a certificate chain, for both QUIC and HTTPS. It is read again when it is renewed.
	NetCert string
	// NetKey is the PEM file of the private key for NetCert.
	NetKey string
	// NetOrigins is a comma-separated list of the web origins from which browsers may join, besides this server's own.
	NetOrigins string
	// NetProxyURL is the wss:// URL at which a reverse proxy passes players on to this process's "/play".
	NetProxyURL string
	// NetTrustedProxies is a comma-separated list of the reverse proxies in front of the HTTP port.
	NetTrustedProxies string
	// NetExempt is a comma-separated list of the IP addresses and networks to which no limit by address applies.
	NetExempt string

	// hasDefaults is true once Register has filled in the defaults.
	hasDefaults bool
}

const (
	defaultBind  = "127.0.0.1"
	defaultPort  = 7777
	defaultDrain = 10 * time.Minute
)

// Register adds the flags to a set, such as [flag.CommandLine].
func (f *Flags) Register(set *flag.FlagSet) {
	f.hasDefaults = true
	set.StringVar(&f.Bind, "bind", defaultBind, "listen on this `interface`; 0.0.0.0 is all")
	set.IntVar(&f.Port, "port", defaultPort, "listen on this UDP and TCP `port`; 0 is any that are free")
	set.StringVar(&f.Admin, "admin", "", "serve the inspector at this `host:port`, such as 127.0.0.1:9100")
	set.DurationVar(&f.Drain, "drain", defaultDrain, "after SIGTERM, give the rooms this `long` to move or end")

	set.StringVar(&f.NetPublicHost, "net-public-host", "", "tell players to join this `host`")
	set.StringVar(&f.NetCert, "net-cert", "", "serve the certificate chain in this PEM `file`, and its renewals")
	set.StringVar(&f.NetKey, "net-key", "", "the PEM `file` with the key of --net-cert")
	ports.ListVar(set, &f.NetOrigins, "net-origins",
		"let browsers join from this `list` of pages, such as https://example.com,https://*.example.com")
	set.StringVar(&f.NetProxyURL, "net-proxy-url", "",
		"tell players that a proxy passes this wss:// `URL` on to this process's /play")
	ports.ListVar(set, &f.NetTrustedProxies, "net-trusted-proxies",
		"take players' addresses from this `list` of proxies, such as 127.0.0.1,10.0.0.0/8")
	ports.ListVar(set, &f.NetExempt, "net-exempt",
		"apply no limit by address to this `list`, such as 127.0.0.1 for a load test")
}

// drainLimit returns how long a drain may take.
func (f *Flags) drainLimit() time.Duration {
	if f.Drain == 0 && !f.hasDefaults {
		return defaultDrain
	}
	return f.Drain
}

// settings returns the flags that say how players reach the server.
func (f *Flags) settings() ports.Settings {
	return ports.Settings{
		Bind:           f.Bind,
		PublicHost:     f.NetPublicHost,
		Cert:           f.NetCert,
		Key:            f.NetKey,
		Origins:        ports.SplitList(f.NetOrigins),
		TrustedProxies: ports.SplitList(f.NetTrustedProxies),
		// A server of rooms always has a WebSocket, which shares the interface and the port number of QUIC.
		WebSocket: "ws://:0",
		Names:     ports.FlagNames(),
	}
}

// validate returns every problem with the flags.
func (f *Flags) validate() error {
	problems := []error{f.settings().Check()}
	if f.Port < 0 || f.Port > 65535 {
		problems = append(problems, fmt.Errorf("--port is %d; it must be from 0 to 65535", f.Port))
	}
	if f.Drain < 0 {
		problems = append(problems, errors.New("--drain cannot be negative"))
	}
	if _, _, err := net.SplitHostPort(f.Admin); f.Admin != "" && err != nil {
		problems = append(problems, fmt.Errorf("--admin is %q; it must be such as 127.0.0.1:9100", f.Admin))
	}
	if f.NetProxyURL != "" {
		problems = append(problems, f.validateProxy())
	}
	return errors.Join(problems...)
}

func (f *Flags) validateProxy() error {
	proxy, err := url.Parse(f.NetProxyURL)
	switch {
	case err != nil || proxy.Scheme != "wss" || proxy.Host == "" || len(ports.SplitList(f.NetProxyURL)) != 1:
		return fmt.Errorf("--net-proxy-url is %q; it must be such as wss://play.example.com/1/play", f.NetProxyURL)
	case f.NetTrustedProxies == "":
		return errors.New("--net-proxy-url needs --net-trusted-proxies, or every player would share the proxy's limits")
	default:
		return nil
	}
}

// exemptNetworks parses the list in NetExempt.
func (f *Flags) exemptNetworks() (networks []netip.Prefix, err error) {
	for _, entry := range ports.SplitList(f.NetExempt) {
		network, err := netip.ParsePrefix(entry)
		if ip, ipErr := netip.ParseAddr(entry); ipErr == nil {
			network, err = ip.Unmap().Prefix(ip.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("--net-exempt has %q; it takes IP addresses, and networks such as 10.0.0.0/8", entry)
		}
		networks = append(networks, network)
	}
	return networks, nil
}
