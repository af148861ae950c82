package memory

import (
	"errors"
	"net"
	"testing"
	"testing/synctest"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/backlog"
	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
)

func TestConformance(t *testing.T) {
	conformance.Run(t, func(*testing.T) (transport.Listener, transport.Dialer) {
		l := &Listener{}
		return l, l
	})
}

func TestAFullQueueKeepsTheNewestDatagrams(t *testing.T) {
	var l Listener
	client := l.Dial()
	server := l.Accept()
	for i := range transport.DatagramBuffer + 3 {
		client.SendDatagram([]byte{byte(i)})
	}
	if got := server.ReceiveDatagram(); got[0] != 3 {
		t.Errorf("the oldest is number %d", got[0])
	}
}

func TestDiallingAClosedListener(t *testing.T) {
	var l Listener
	closeErr := l.Close()
	if _, err := l.Dial().Receive(); closeErr != nil || !errors.Is(err, net.ErrClosed) {
		t.Errorf("got %v, %v", closeErr, err)
	}
}

func TestConnectionsThatWaitAreBoundedInNumber(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l Listener
		for range limits.MaxPendingHandshakes {
			l.Dial()
		}
		if _, err := l.Dial().Receive(); !errors.Is(err, backlog.ErrFull) {
			t.Errorf("one too many: %v", err)
		}
		l.Accept()
		if _, err := l.Dial().Receive(); err != nil {
			t.Errorf("once one was accepted: %v", err)
		}
	})
}
