package browser

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/async"
	"github.com/netgen-go/netgen/runtime/transport/internal/joinaddr"
)

// connectTimeout is short because a blocked UDP port causes silence and not an error, and the fallback transport cannot
// start until this attempt has failed.
const connectTimeout = 4 * time.Second

// Dial implements [transport.Dialer].
func (d Dialer) Dial() transport.Conn {
	return async.Dial(d.Address, func(ctx context.Context) (async.Link, error) {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		l, err := connect(ctx, d.Address)
		if err != nil {
			return nil, fmt.Errorf("WebTransport: %w", err)
		}
		return l, nil
	})
}

// connect opens a WebTransport session and its one bidirectional stream.
func connect(ctx context.Context, address string) (l *link, err error) {
	hostPort, pin, err := joinaddr.Parse(address)
	if err != nil {
		return nil, err
	}
	constructor := js.Global().Get("WebTransport")
	if !constructor.Truthy() {
		return nil, errors.New("this browser does not have it, or the page is not from a secure origin")
	}
	options := map[string]any{}
	if pin != nil {
		hash := map[string]any{"algorithm": "sha-256", "value": toUint8Array(pin[:])}
		options["serverCertificateHashes"] = []any{hash}
	}

	// syscall/js turns a JavaScript exception into a panic.
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%v", thrown)
		}
	}()
	l = &link{session: constructor.New("https://"+hostPort+"/", options)}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	// Wait on the "closed" promise, so that the browser does not log its rejection as unhandled.
	go func() { _, _ = await(l.ctx, l.session.Get("closed")) }()

	var stream js.Value
	_, err = await(ctx, l.session.Get("ready"))
	if err == nil {
		stream, err = await(ctx, l.session.Call("createBidirectionalStream"))
	}
	if err != nil {
		l.Abort()
		return nil, err
	}

	datagrams := l.session.Get("datagrams")
	writable := datagrams.Get("writable")
	if !writable.Truthy() {
		// Some browsers have a createWritable method instead of the writable property.
		writable = datagrams.Call("createWritable")
	}
	l.streamIn = stream.Get("readable").Call("getReader")
	l.streamOut = stream.Get("writable").Call("getWriter")
	l.datagramsIn = datagrams.Get("readable").Call("getReader")
	l.datagramsOut = writable.Call("getWriter")
	l.Estimate = async.Estimate{Path: "webtransport", Overhead: packetOverhead}
	l.Datagrams = async.NewDatagrams(l.sendDatagram)
	go l.ReceiveAll(l.ctx, l.receiveDatagram)
	return l, nil
}
