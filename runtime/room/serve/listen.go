//go:build !js

package serve

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"

	"github.com/netgen-go/netgen/runtime/inspect/rooms"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
)

// playPath is the path of the WebSocket.
const playPath = "/play"

// Listen opens the ports that the flags ask for, and makes a server for them. It fills in the config's Address. Call
// [Process.Run] next, which also closes the ports.
func (f *Flags) Listen(config room.Config) (p *Process, err error) {
	exempt, exemptErr := f.exemptNetworks()
	if err := errors.Join(f.validate(), exemptErr); err != nil {
		return nil, err
	}
	config.Limits.Exempt = slices.Concat(config.Limits.Exempt, exempt)

	p = &Process{
		Public: http.NewServeMux(),
		Admin:  http.NewServeMux(),
		drain:  f.drainLimit(),
		logger: cmp.Or(config.Logger, slog.Default()),
	}
	err = errors.Join(f.listenForPlayers(p), f.listenForOperator(p))
	if err == nil {
		config.Address = p.Address
		p.Server, err = room.NewServer(config)
	}
	if err != nil {
		p.closePorts()
		return nil, err
	}
	p.Inspector = rooms.New(p.Server)
	p.Inspector.Hosts = f.adminHosts()
	p.addRoutes()
	return p, nil
}

// listenForPlayers opens the TCP port and the UDP port.
func (f *Flags) listenForPlayers(p *Process) (err error) {
	options, err := f.settings().QUIC(p.logger)
	if err != nil {
		return err
	}
	bind := net.JoinHostPort(cmp.Or(f.Bind, defaultBind), strconv.Itoa(f.Port))
	p.publicSocket, err = net.Listen("tcp", bind)
	if err != nil {
		return fmt.Errorf("%w; choose another --port or --bind", err)
	}

	local := p.publicSocket.Addr().(*net.TCPAddr)
	page := url.URL{Scheme: "http", Host: net.JoinHostPort(f.publicHost(local), strconv.Itoa(local.Port))}
	socket := url.URL{Scheme: "ws", Host: page.Host, Path: playPath}
	if options.GetCertificate != nil {
		page.Scheme = "https"
		socket.Scheme = "wss"
		p.publicSocket = tls.NewListener(p.publicSocket, &tls.Config{GetCertificate: options.GetCertificate})
	} else if !local.IP.IsLoopback() && f.NetProxyURL == "" {
		p.logger.Warn("the WebSocket is not encrypted; give --net-cert, or --net-proxy-url for a proxy that has one")
	}
	options.Origins = append(options.Origins, ownOrigins(page, local, f.NetProxyURL)...)

	p.quic, err = quic.Listen(bind, options)
	if err != nil {
		return fmt.Errorf("%w; choose another --port or --bind", err)
	}
	p.URL = page.String() + "/"
	p.Address = p.quic.JoinAddress() + "," + cmp.Or(f.NetProxyURL, socket.String())
	p.webSockets, err = websocket.New(websocket.Options{
		Origins:        options.Origins,
		TrustedProxies: f.settings().TrustedProxies,
		Lean: websocket.LeanOptions{
			Port:          p.quic.LeanPort(),
			PublicAddress: net.JoinHostPort(f.publicHost(local), strconv.Itoa(p.quic.LeanPort().Number())),
			BehindTLS:     f.NetProxyURL != "",
		},
	})
	return err
}

// publicHost returns the host at which players reach a socket, by the rule that a QUIC listener also follows.
func (f *Flags) publicHost(local *net.TCPAddr) string {
	if f.NetPublicHost != "" || !local.IP.IsUnspecified() {
		return cmp.Or(f.NetPublicHost, local.IP.String())
	}
	name, _ := os.Hostname() // A machine with no name is still reachable from itself.
	return cmp.Or(name, "localhost")
}

// ownOrigins returns the origins of the pages that the game itself may serve. A page can come from one process and be
// sent to another, so any port of the same host counts.
func ownOrigins(page url.URL, local *net.TCPAddr, proxyURL string) []string {
	origins := []string{page.Scheme + "://" + net.JoinHostPort(page.Hostname(), "*")}
	if local.IP.IsLoopback() {
		origins = append(origins, page.Scheme+"://localhost:*")
	}
	if proxy, err := url.Parse(proxyURL); err == nil && proxy.Host != "" {
		origins = append(origins, "https://"+proxy.Host)
	}
	return origins
}

// listenForOperator opens the operator's port, if the flags ask for one.
func (f *Flags) listenForOperator(p *Process) (err error) {
	if f.Admin == "" {
		return nil
	}
	host, port, _ := net.SplitHostPort(f.Admin) // validate has checked the address.
	// A bare port must not open the operator's pages to the whole network.
	p.adminSocket, err = net.Listen("tcp", net.JoinHostPort(cmp.Or(host, defaultBind), port))
	if err != nil {
		return fmt.Errorf("%w; choose another --admin", err)
	}

	local := *p.adminSocket.Addr().(*net.TCPAddr)
	if !local.IP.IsLoopback() {
		p.logger.Warn("the inspector shows hidden state and asks for no password, so keep players away from --admin")
	}
	if local.IP.IsUnspecified() {
		local.IP = net.ParseIP(defaultBind) // A browser cannot open the address that stands for every interface.
	}
	p.AdminURL = "http://" + local.String() + "/"
	return nil
}

// adminHosts returns the host in --admin, if there is one, so that the inspector answers requests for that name.
func (f *Flags) adminHosts() []string {
	if host, _, _ := net.SplitHostPort(f.Admin); host != "" {
		return []string{host}
	}
	return nil
}

// closePorts closes the ports of a process that will not run.
func (p *Process) closePorts() {
	// Nobody has used these ports, so an error in closing one loses nothing.
	if p.publicSocket != nil {
		_ = p.publicSocket.Close()
	}
	if p.adminSocket != nil {
		_ = p.adminSocket.Close()
	}
	if p.quic != nil {
		_ = p.quic.Close()
	}
}
