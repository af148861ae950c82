// Package origin decides which web pages may join, by the Origin header that a browser sends.
package origin

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// wildcard matches any origin, any host or any port. At the start of a host, as in "*.example.com", it matches any
// subdomain.
const wildcard = "*"

var (
	// syntax splits a lower-case origin into its scheme, host and port.
	syntax = regexp.MustCompile(`^([a-z][a-z0-9+.-]*)://(\[[^\]]*\]|[^:/?#@\[\]]+)(?::([^/?#@]*))?$`)
	// hostName matches a DNS name in the form that a browser sends, optionally preceded by "*.".
	hostName = regexp.MustCompile(`^(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?$`)
	// numericHost matches a host that ends in a number, which a browser treats as an IPv4 address.
	numericHost = regexp.MustCompile(`(^|\.)[0-9]+\.?$`)
)

// Policy lists the origins that may join. The zero Policy is an empty list.
type Policy struct {
	// literals holds the entries that have no host: "*", "null" and "file://".
	literals []string
	// patterns holds the entries that have a scheme and a host.
	patterns []pattern
}

// pattern is a parsed origin, normalised to the form that a browser sends. Its host and port may have wildcards.
type pattern struct {
	scheme string
	host   string
	// port is empty for the scheme's default port.
	port string
}

// Parse returns the policy for a list of patterns. It returns an error for the first pattern that could never match any
// page. An empty entry, which can come from an unset flag, is ignored.
func Parse(patterns []string) (Policy, error) {
	var policy Policy
	for _, written := range patterns {
		text := strings.ToLower(strings.TrimSpace(written))
		switch text {
		case "":
		case wildcard, "null", "file://":
			policy.literals = append(policy.literals, text)
		case "file:///":
			policy.literals = append(policy.literals, "file://")
		default:
			p, err := parsePattern(strings.TrimSuffix(text, "/"))
			if err != nil {
				return Policy{}, fmt.Errorf("origin %q can never match: %w", written, err)
			}
			policy.patterns = append(policy.patterns, p)
		}
	}
	return policy, nil
}

func parsePattern(text string) (pattern, error) {
	parts := syntax.FindStringSubmatch(text)
	if parts == nil {
		return pattern{}, errors.New("write scheme://host or scheme://host:port with no path, " +
			"such as https://example.com or https://*.example.com")
	}
	scheme := parts[1]
	if scheme == "ws" || scheme == "wss" {
		return pattern{}, errors.New("an origin is where the page is from, so it starts with https:// or http://")
	}
	host, err := parseHost(scheme, parts[2])
	if err != nil {
		return pattern{}, err
	}
	port, err := parsePort(scheme, parts[3])
	return pattern{scheme: scheme, host: host, port: port}, err
}

// parseHost checks the host of a pattern, and returns the host as a browser would write it.
func parseHost(scheme, host string) (string, error) {
	ip, ipErr := netip.ParseAddr(strings.Trim(host, "[]"))
	bracketed := strings.HasPrefix(host, "[")
	switch {
	case host == wildcard:
		return host, nil
	case bracketed && ip.Is6() && ip.Zone() == "":
		return "[" + ip.String() + "]", nil
	case strings.Contains(strings.TrimPrefix(host, "*."), wildcard):
		return "", errors.New("a * stands for the whole host or its start, as in https://*.example.com")
	case scheme != "http" && scheme != "https" && !bracketed:
		// An app's own scheme can have any host. Electron, for example, uses "app://.".
		return host, nil
	case bracketed, ipErr != nil && numericHost.MatchString(host):
		return "", errors.New("its host is not an IP address")
	case !hostName.MatchString(host):
		return "", errors.New("its host is not a name; write an international name in its xn-- form")
	default:
		return host, nil
	}
}

// parsePort checks the port of a pattern. It returns "" for the scheme's default port, which a browser leaves out.
func parsePort(scheme, port string) (string, error) {
	if port == "" || port == wildcard {
		return port, nil
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return "", errors.New("its port must be from 1 to 65535, or *")
	}
	isDefault := (scheme == "http" && number == 80) || (scheme == "https" && number == 443)
	if isDefault {
		return "", nil
	}
	return strconv.FormatUint(number, 10), nil
}

// Allows reports whether a request may join, given the request's Origin and Host headers. Besides the listed origins,
// it allows a page that was served from the same host. It also allows a request with no Origin header, because such a
// request does not come from a browser.
func (p Policy) Allows(header, host string) bool {
	header = strings.ToLower(header)
	if header == "" || slices.Contains(p.literals, wildcard) || slices.Contains(p.literals, header) {
		return true
	}
	pageURL, err := url.Parse(header)
	if err == nil && pageURL.Host != "" && strings.EqualFold(pageURL.Host, host) {
		return true
	}
	page, err := parsePattern(header)
	return err == nil && slices.ContainsFunc(p.patterns, func(listed pattern) bool { return listed.matches(page) })
}

func (p pattern) matches(page pattern) bool {
	suffix, hasWildcard := strings.CutPrefix(p.host, wildcard)
	hostMatches := p.host == page.host || (hasWildcard && strings.HasSuffix(page.host, suffix))
	portMatches := p.port == wildcard || p.port == page.port
	return p.scheme == page.scheme && hostMatches && portMatches
}
