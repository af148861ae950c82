package launch

import (
	"errors"
	"flag"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/ports"
	"github.com/netgen-go/netgen/runtime/transport/lag"
)

// Flags holds the command-line flags that say how to run a game. If none of Host, Server and Connect is set, the game
// is single player and opens no port.
type Flags struct {
	// Host runs a server with a local player, and lets other players join.
	Host bool
	// Server runs a dedicated server, which has no local player.
	Server bool
	// Connect is the address or WebSocket URL of a server to join.
	Connect string
	// Bind is the IP address of the interface on which a server listens.
	Bind string
	// Port is the UDP port on which a server listens. Zero means any free port.
	Port int
	// Lag is a simulated delay that is added to the round trip.
	Lag time.Duration
	// Jitter is the most simulated delay that is added at random to each packet, on top of Lag.
	Jitter time.Duration
	// Loss is the percentage of packets that are deliberately dropped in each direction.
	Loss float64
	// NetStats logs network statistics every second.
	NetStats bool
	// Inspect serves the inspector's page on the loopback interface.
	Inspect bool
	// Record is the path of a new file in which a client records the match.
	Record string

	// The following fields and their flags start with "net", so that they cannot clash with a flag that the game
	// defines itself, such as --key.

	// NetPublicHost is the host name or IP address that players are told to join.
	NetPublicHost string
	// NetCert is the PEM file of a certificate chain. The server reads the file again when the certificate is renewed.
	NetCert string
	// NetKey is the PEM file of the private key for NetCert.
	NetKey string
	// NetOrigins is a comma-separated list of the web origins from which browsers may join.
	NetOrigins string
	// NetWebSocket is where to listen for WebSockets, such as "ws://127.0.0.1:8080" or "wss://:443".
	NetWebSocket string
	// NetTrustedProxies is a comma-separated list of the reverse proxies in front of the WebSocket.
	NetTrustedProxies string
	// NetWebSocketUDP is the public "host:port" of the UDP port. Native clients that join by WebSocket are offered that
	// address for their datagrams (the "lean path"). Setting it declares that a proxy provides TLS for the WebSocket.
	NetWebSocketUDP string
}

// Register adds the flags to a set, such as [flag.CommandLine].
func (f *Flags) Register(set *flag.FlagSet) {
	if f == nil || set == nil {
		panic("launch.Flags.Register: the flags or the set is nil; the usual set is flag.CommandLine")
	}
	set.BoolVar(&f.Host, "host", false, "play, and let others join")
	set.BoolVar(&f.Server, "server", false, "run a dedicated server")
	set.StringVar(&f.Connect, "connect", "", "join the server at this `address`, or WebSocket URL")
	set.StringVar(&f.Bind, "bind", "127.0.0.1", "listen on this `interface`; 0.0.0.0 is all")
	set.IntVar(&f.Port, "port", 7777, "listen on this `port`; 0 is any that is free")

	set.StringVar(&f.NetPublicHost, "net-public-host", "", "tell players to join this `host`")
	set.StringVar(&f.NetCert, "net-cert", "", "serve the certificate chain in this PEM `file`, and its renewals")
	set.StringVar(&f.NetKey, "net-key", "", "the PEM `file` with the key of --net-cert")
	ports.ListVar(set, &f.NetOrigins, "net-origins",
		"let browsers join from this `list` of pages, such as https://example.com,https://*.example.com")
	set.StringVar(&f.NetWebSocket, "net-websocket", "",
		"also listen for WebSockets at this `URL`, such as ws://127.0.0.1:8080 or wss://:443")
	set.StringVar(&f.NetWebSocketUDP, "net-websocket-udp", "",
		"declare that --net-websocket is behind TLS, and offer its native clients UDP at this `host:port`")
	ports.ListVar(set, &f.NetTrustedProxies, "net-trusted-proxies",
		"take players' addresses from this `list` of proxies in front of --net-websocket, such as 127.0.0.1,10.0.0.0/8")

	set.DurationVar(&f.Lag, "lag", 0, "add this `duration` to the round trip")
	set.DurationVar(&f.Jitter, "jitter", 0, "delay each packet by up to this `duration` more")
	set.Float64Var(&f.Loss, "loss", 0, "lose this `percent` of packets each way")
	set.BoolVar(&f.NetStats, "netstats", false, "log network figures every second")
	set.BoolVar(&f.Inspect, "inspect", false, "serve the inspector's page on loopback, and log its URL")
	set.StringVar(&f.Record, "record", "", "with --connect, record the match in this new `file`")
}

// Validate returns an error if a flag is out of range, or if the flags contradict each other.
func (f *Flags) Validate() error {
	severalRoles := f.Host && f.Server || f.listens() && f.Connect != ""
	lossInRange := f.Loss >= 0 && f.Loss <= 100 // This is false for NaN.
	switch {
	case severalRoles:
		return errors.New("choose one of --host, --server and --connect")
	case f.Record != "" && f.Connect == "":
		return errors.New("--record needs --connect, since a recording is what a client receives")
	case f.Port < 0 || f.Port > 65535:
		return fmt.Errorf("--port is %d; it must be from 0 to 65535", f.Port)
	case f.Lag < 0 || f.Jitter < 0:
		return errors.New("--lag and --jitter cannot be negative")
	case !lossInRange:
		return fmt.Errorf("--loss is %v; it must be from 0 to 100 percent", f.Loss)
	default:
		return f.validateListening()
	}
}

// listens reports whether the flags ask for a server that other players can join.
func (f *Flags) listens() bool { return f.Host || f.Server }

// lagNetwork returns a wrapper for listeners and dialers that simulates the lag, jitter and loss in the flags.
func (f *Flags) lagNetwork() *lag.Network {
	var network lag.Network
	network.Set(lag.Conditions{Lag: f.Lag, Jitter: f.Jitter, Loss: f.Loss / 100})
	return &network
}
