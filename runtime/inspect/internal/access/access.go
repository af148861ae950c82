// Package access holds the checks and the headers that protect every page of the inspector.
//
//net:layer adapter
package access

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// contentSecurityPolicy lets a page load only its own files, and stops other sites from framing it.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
	"img-src data:; frame-ancestors 'none'"

// Allow sets the headers that every response has, and reports whether the request may be served. If it may not, Allow
// has written the refusal. The hosts are the names that a request may use, besides localhost and IP addresses.
func Allow(w http.ResponseWriter, r *http.Request, hosts []string) bool {
	w.Header().Set("Content-Security-Policy", contentSecurityPolicy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")

	switch {
	case !allowsHost(r.Host, hosts):
		http.Error(w, "this host name is not among the inspector's Hosts", http.StatusForbidden)
		return false
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "the inspector only reads", http.StatusMethodNotAllowed)
		return false
	default:
		return true
	}
}

// allowsHost reports whether a request's Host header is an IP address, localhost or one of hosts.
func allowsHost(hostPort string, hosts []string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	named := func(name string) bool { return strings.EqualFold(name, host) }
	_, err := netip.ParseAddr(host)
	isAddress := err == nil
	return isAddress || named("localhost") || slices.ContainsFunc(hosts, named)
}
