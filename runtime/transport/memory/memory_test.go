package memory

import (
	"errors"
	"net"
	"testing"

	"github.com/netgen-go/netgen/runtime/transport"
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
	client, server := l.Dial(), l.Accept()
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
