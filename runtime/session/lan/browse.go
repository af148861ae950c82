package lan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/mdns"

	"github.com/netgen-go/netgen/runtime/session"
)

const (
	// queryTimeout is the longest that one query waits for answers. When a context ends, the mdns library closes its
	// sockets but still waits out the query's timeout. So queryTimeout limits how long a cancelled Browse leaves
	// goroutines running.
	queryTimeout = time.Second
	// maxListings is the most sessions that Browse returns.
	maxListings = 256
)

// listing is a session that has answered a query.
type listing struct {
	// text is the token exactly as it was advertised. It is used to recognise duplicates when one session answers on
	// several interfaces.
	text string
	// token is the parsed token, with its address changed to the address that answered.
	token session.Token
	// onLink is true if the address that answered is in a subnet of the interface that received the answer.
	onLink bool
}

// queryResult is the outcome of one query on one interface.
type queryResult struct {
	listings []listing
	err      error
}

// Browse implements [session.Discovery]. It queries every interface once a second until Wait has passed or the
// context's deadline arrives, and returns each session once. If ctx is cancelled, Browse returns at once, with the
// context's error and the sessions that completed queries have found.
func (d Discovery) Browse(ctx context.Context) (found []session.Token, err error) {
	switch {
	case ctx == nil:
		return nil, errNoContext
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case d.Wait < 0:
		return nil, errors.New("lan: Wait is negative")
	}
	networks, err := d.networks()
	if err != nil {
		return nil, err
	}
	wait := cmp.Or(d.Wait, time.Second)
	if deadline, ok := ctx.Deadline(); ok {
		wait = max(min(wait, time.Until(deadline)), time.Millisecond)
	}

	var listings []listing
	for wait > 0 && err == nil && !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		var more []listing
		more, err = queryAll(ctx, networks, min(wait, queryTimeout))
		listings = merge(listings, more)
		wait -= queryTimeout
	}
	for _, l := range listings {
		found = append(found, l.token)
	}
	return found, err
}

// merge combines two lists, and keeps one listing for each session. If a session has answered from several addresses,
// an address in one of this machine's subnets is preferred.
func merge(listings, more []listing) []listing {
	for _, l := range more {
		at := slices.IndexFunc(listings, func(known listing) bool { return known.text == l.text })
		switch {
		case at < 0 && len(listings) < maxListings:
			listings = append(listings, l)
		case at >= 0 && l.onLink && !listings[at].onLink:
			listings[at] = l
		}
	}
	return listings
}

// queryAll queries all the interfaces at the same time. It returns an error only if ctx is cancelled, or if the query
// failed on every interface.
func queryAll(ctx context.Context, networks []network, wait time.Duration) (listings []listing, err error) {
	results := make(chan queryResult, len(networks))
	for _, n := range networks {
		go func() { results <- n.query(ctx, wait) }()
	}
	var failures []error
	done := ctx.Done()
	for waiting := len(networks); waiting > 0; {
		select {
		case r := <-results:
			waiting--
			listings = append(listings, r.listings...)
			if r.err != nil && ctx.Err() == nil {
				failures = append(failures, r.err)
			}
		case <-done:
			if errors.Is(ctx.Err(), context.Canceled) {
				return listings, ctx.Err()
			}
			// The deadline has passed. The queries end at the same deadline, so their results are still collected.
			done = nil
		}
	}
	if len(failures) == len(networks) {
		return nil, errors.Join(failures...)
	}
	return listings, nil
}

// query sends one query on this interface, and returns the sessions that answer before the wait is over.
func (n network) query(ctx context.Context, wait time.Duration) (r queryResult) {
	// The mdns library keeps modifying an entry after it has sent the entry on the channel. So the channel is buffered,
	// and is read only after the query has returned.
	entries := make(chan *mdns.ServiceEntry, maxListings)
	err := mdns.QueryContext(ctx, &mdns.QueryParam{
		Service:     service,
		Interface:   &n.iface,
		Timeout:     wait,
		Entries:     entries,
		DisableIPv6: true,
		Logger:      debugLog(),
	})
	if err != nil {
		r.err = fmt.Errorf("%s: %w", n.iface.Name, err)
	}
	close(entries)

	for entry := range entries {
		text := strings.Join(entry.InfoFields, "")
		token, err := session.ParseToken(text)
		if err != nil || entry.AddrV4 == nil {
			// The mdns library also reports answers about other services.
			continue
		}
		// The host name in the token may not resolve on this machine, so the address that answered is used. That works
		// only with a certificate fingerprint, which verifies the host at any address.
		if _, fingerprint, hasFingerprint := strings.Cut(token.Address, "#"); hasFingerprint {
			token.Address = fmt.Sprintf("%s:%d#%s", entry.AddrV4, entry.Port, fingerprint)
		}
		r.listings = append(r.listings, listing{text: text, token: token, onLink: n.isOnLink(entry.AddrV4)})
	}
	return r
}
