package browser

import (
	"context"
	"errors"
	"fmt"
	"io"
	"syscall/js"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/join"
	"github.com/netgen-go/netgen/runtime/transport/internal/pump"
)

// connectTimeout is short because a blocked UDP port says nothing, and a fallback is waiting.
const connectTimeout = 4 * time.Second

// Dial implements [transport.Dialer].
func (d Dialer) Dial() transport.Conn {
	return pump.Dial(d.Address, func(ctx context.Context) (pump.Link, error) {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		l, err := connect(ctx, d.Address)
		if err != nil {
			return nil, fmt.Errorf("WebTransport: %w", err)
		}
		return l, nil
	})
}

func connect(ctx context.Context, address string) (l *link, err error) {
	hostPort, pin, err := join.Parse(address)
	if err != nil {
		return nil, err
	}
	constructor := js.Global().Get("WebTransport")
	if !constructor.Truthy() {
		return nil, errors.New("this browser does not have it, or the page is not from a secure origin")
	}
	options := map[string]any{}
	if pin != nil {
		options["serverCertificateHashes"] = []any{map[string]any{"algorithm": "sha-256", "value": toArray(pin[:])}}
	}
	// syscall/js turns an exception into a panic.
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%v", thrown)
		}
	}()
	l = &link{session: constructor.New("https://"+hostPort+"/", options)}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	go func() { _, _ = await(l.ctx, l.session.Get("closed")) }() // so that the browser does not log it as unhandled
	var stream js.Value
	if _, err = await(ctx, l.session.Get("ready")); err == nil {
		stream, err = await(ctx, l.session.Call("createBidirectionalStream"))
	}
	if err != nil {
		l.Abort()
		return nil, err
	}
	datagrams := l.session.Get("datagrams")
	writable := datagrams.Get("writable")
	if !writable.Truthy() {
		writable = datagrams.Call("createWritable")
	}
	l.streamIn, l.streamOut = stream.Get("readable").Call("getReader"), stream.Get("writable").Call("getWriter")
	l.datagramsIn, l.datagramsOut = datagrams.Get("readable").Call("getReader"), writable.Call("getWriter")
	return l, nil
}

// await waits for a promise.
func await(ctx context.Context, promise js.Value) (js.Value, error) {
	type outcome struct {
		value js.Value
		err   error
	}
	settled := make(chan outcome, 1)
	var resolve, reject js.Func
	settle := func(as func(js.Value) outcome) js.Func {
		return js.FuncOf(func(_ js.Value, args []js.Value) any {
			resolve.Release()
			reject.Release()
			settled <- as(args[0])
			return nil
		})
	}
	resolve = settle(func(v js.Value) outcome { return outcome{value: v} })
	reject = settle(func(v js.Value) outcome { return outcome{err: errors.New(js.Global().Call("String", v).String())} })
	promise.Call("then", resolve, reject)
	select {
	case o := <-settled:
		return o.value, o.err
	case <-ctx.Done():
		return js.Undefined(), ctx.Err()
	}
}

func toArray(p []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(p))
	js.CopyBytesToJS(array, p)
	return array
}

type link struct {
	pump.Unpaced
	session, streamIn, streamOut, datagramsIn, datagramsOut js.Value

	ctx    context.Context
	cancel context.CancelFunc
	unread []byte
}

func read(ctx context.Context, reader js.Value) ([]byte, error) {
	result, err := await(ctx, reader.Call("read"))
	if err != nil {
		return nil, err
	}
	if result.Get("done").Bool() {
		return nil, io.EOF
	}
	p := make([]byte, result.Get("value").Length())
	js.CopyBytesToGo(p, result.Get("value"))
	return p, nil
}

func (l *link) Read(p []byte) (n int, err error) {
	if len(l.unread) == 0 {
		l.unread, err = read(l.ctx, l.streamIn)
	}
	n = copy(p, l.unread)
	l.unread = l.unread[n:]
	return n, err
}

func (l *link) Write(p []byte) (int, error) {
	if _, err := await(l.ctx, l.streamOut.Call("write", toArray(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (l *link) CloseWrite() error {
	_, err := await(l.ctx, l.streamOut.Call("close"))
	return err
}

func (l *link) SendDatagram(p []byte) error {
	_, err := await(l.ctx, l.datagramsOut.Call("write", toArray(p)))
	return err
}

func (l *link) ReceiveDatagram(ctx context.Context) ([]byte, error) { return read(ctx, l.datagramsIn) }

func (l *link) Abort() {
	l.cancel()
	l.session.Call("close")
}
