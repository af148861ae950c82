package main

import (
	"fmt"
	"net"
	"strconv"
	"strings"
)

// originsOf returns the web origins whose pages may use WebTransport. The first origin is the URL to show to the
// user. A browser gives WebTransport to a plain HTTP page only on loopback, so other machines use the WebSocket.
func originsOf(address *net.TCPAddr) []string {
	host := address.IP.String()
	port := strconv.Itoa(address.Port)
	if address.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	return []string{"http://" + net.JoinHostPort(host, port), "http://localhost:" + port}
}

// phoneAdvice returns lines that say how another device reaches a server that listens on an address.
// The parameter own lists the addresses of this machine's network interfaces.
func phoneAdvice(listening *net.TCPAddr, own []net.Addr) string {
	if listening.IP.IsLoopback() {
		return "To let a phone on your network join, start again with --bind 0.0.0.0\n"
	}
	if !listening.IP.IsUnspecified() {
		return "" // The address that was already printed works from a phone too.
	}
	var lines strings.Builder
	for _, address := range own {
		network, isIP := address.(*net.IPNet)
		if isIP && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
			fmt.Fprintf(&lines, "On a phone, play at http://%s:%d\n", network.IP, listening.Port)
		}
	}
	return lines.String()
}
