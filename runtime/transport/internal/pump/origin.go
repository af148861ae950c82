package pump

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// AllowsOrigin reports whether a request is from a page on the host that it asks
// for, from one of the listed origins, or from a program that is not a browser.
func AllowsOrigin(r *http.Request, origins []string) bool {
	origin := r.Header.Get("Origin")
	page, err := url.Parse(origin)
	return origin == "" || err == nil && strings.EqualFold(page.Host, r.Host) ||
		slices.ContainsFunc(origins, func(allowed string) bool { return strings.EqualFold(strings.TrimSuffix(allowed, "/"), origin) })
}
