package room_test

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/netgen-go/netgen/runtime/room/internal/cluster"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/lag"
	"github.com/netgen-go/netgen/runtime/transport/memory"
)

var errCutOff = errors.New("the test has cut this process off")

// link is one process's way to the site's cluster and store.
type link struct{ process *process }

func (l link) isCut() bool {
	p := l.process
	return p.dead.Load() || p.isolated.Load() || p.site.outage.Load()
}

func (l link) Put(ctx context.Context, key string, value []byte) error {
	if l.isCut() {
		return errCutOff
	}
	return l.process.site.cluster.Put(ctx, key, value)
}

func (l link) Watch(ctx context.Context, ready func(), visit func(cluster.Entry)) error {
	if l.isCut() {
		return errCutOff
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return l.process.site.cluster.Watch(ctx, ready, func(entry cluster.Entry) {
		if l.isCut() {
			cancel()
		}
		if ctx.Err() == nil {
			visit(entry)
		}
	})
}

// Call waits out its time limit if either end is cut off, as a call to a machine that has died does.
func (l link) Call(ctx context.Context, to string, request []byte) (answer []byte, err error) {
	if l.process.onCall != nil {
		l.process.onCall(request)
	}
	deliver := func() ([]byte, error) {
		if l.isCut() {
			return nil, errCutOff
		}
		return l.process.site.cluster.Call(ctx, to, request)
	}
	if intercept := l.process.intercept.Load(); intercept != nil {
		answer, err = (*intercept)(nameOfCall(request), deliver)
	} else {
		answer, err = deliver()
	}
	if err == nil && (answer == nil || l.isCut()) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return answer, err
}

func nameOfCall(request []byte) string {
	for _, name := range []string{"reserve", "place", "evict", "offer", "transfer", "commit"} {
		if bytes.Contains(request, []byte(`"`+name+`":{`)) {
			return name
		}
	}
	return ""
}

func (l link) Serve(id string, answer func([]byte) []byte) (stop func()) {
	return l.process.site.cluster.Serve(id, func(request []byte) []byte {
		if l.isCut() {
			return nil
		}
		answered := answer(request)
		if l.isCut() {
			return nil
		}
		return answered
	})
}

func (l link) Load(ctx context.Context, key string) ([]byte, uint64, error) {
	if !cluster.Sleep(ctx, time.Millisecond) || l.isCut() {
		return nil, 0, errCutOff
	}
	return l.process.site.store.Load(ctx, key)
}

// Replace takes time on both sides of the write, so that a cut can lose either the request or the answer.
func (l link) Replace(ctx context.Context, key string, value []byte, after uint64) (uint64, error) {
	if !cluster.Sleep(ctx, 5*time.Millisecond) || l.isCut() {
		return 0, errCutOff
	}
	revision, err := l.process.site.store.Replace(ctx, key, value, after)
	if !cluster.Sleep(ctx, 5*time.Millisecond) || l.isCut() {
		return 0, errCutOff
	}
	return revision, err
}

// port is a process's listener.
type port struct {
	mu      sync.Mutex
	pipes   memory.Listener
	waiting []transport.Conn
	// closed is true once the process has stopped. A connection is then refused at once.
	closed atomic.Bool
}

func (p *port) Accept() transport.Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.waiting) == 0 {
		return nil
	}
	conn := p.waiting[0]
	p.waiting = p.waiting[1:]
	return conn
}

func (p *port) Close() error { return p.pipes.Close() }

// line is one player's way to the servers. It is a session.Network.
type line struct {
	site *site
	// address is the player's address, as servers see it.
	address string
	lag     lag.Network
	// cuts counts the times that the line has been cut. A connection never recovers from a cut.
	cuts atomic.Int64
	// isDown makes new connections silent too.
	isDown atomic.Bool
	// balance chooses the process behind balancerAddress.
	balance func() string
}

// balancerAddress is the one address of a whole site, as a load balancer gives it.
const balancerAddress = "balancer:1"

func (l *line) Listen() (transport.Listener, string, error) { return nil, "", errors.ErrUnsupported }

func (l *line) Dial(address string) transport.Dialer {
	if address == balancerAddress {
		address = l.balance()
	}
	return l.lag.Dialer(lineDialer{l, address})
}

// cut silences the line's connections for good, and its new connections until mend is called.
func (l *line) cut() {
	l.cuts.Add(1)
	l.isDown.Store(true)
}

func (l *line) mend() { l.isDown.Store(false) }

type lineDialer struct {
	line    *line
	address string
}

func (d lineDialer) Dial() transport.Conn {
	s := d.line.site
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.processes {
		if p.address == d.address && !p.port.closed.Load() {
			return d.connect(p)
		}
	}
	var nowhere memory.Listener
	_ = nowhere.Close()
	return nowhere.Dial()
}

func (d lineDialer) connect(to *process) transport.Conn {
	cuts := d.line.cuts.Load()
	wasDown := d.line.isDown.Load()
	isSilent := func() bool { return wasDown || to.dead.Load() || d.line.cuts.Load() != cuts }

	to.port.mu.Lock()
	defer to.port.mu.Unlock()
	near := to.port.pipes.Dial()
	if far := to.port.pipes.Accept(); far != nil && !isSilent() {
		to.port.waiting = append(to.port.waiting, &lineEnd{Conn: far, remote: d.line.address, isSilent: isSilent})
	}
	return &lineEnd{Conn: near, remote: to.address, isSilent: isSilent}
}

// lineEnd is one end of a connection, which sends nothing once the connection is silent.
type lineEnd struct {
	transport.Conn
	remote   string
	isSilent func() bool
}

func (e *lineEnd) RemoteAddr() string { return e.remote }

func (e *lineEnd) Write(p []byte) bool { return e.isSilent() || e.Conn.Write(p) }

func (e *lineEnd) SendDatagram(p []byte) {
	if !e.isSilent() {
		e.Conn.SendDatagram(p)
	}
}

func (e *lineEnd) Receive() ([]byte, error) {
	data, err := e.Conn.Receive()
	if e.isSilent() {
		return data, nil
	}
	return data, err
}

func (e *lineEnd) Hangup(last []byte) {
	if !e.isSilent() {
		e.Conn.Hangup(last)
	}
}

func (e *lineEnd) Close() error {
	e.Hangup(nil)
	return nil
}
