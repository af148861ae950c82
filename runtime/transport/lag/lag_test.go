package lag

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
	"github.com/netgen-go/netgen/runtime/transport/memory"
)

func TestConformance(t *testing.T) {
	conformance.Run(t, func(*testing.T) (transport.Listener, transport.Dialer) {
		l := &memory.Listener{}
		n := &Network{}
		return n.Listener(l), n.Dialer(l)
	})
}

func TestConditionsApplyEachWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l memory.Listener
		var n Network
		n.Set(Conditions{Lag: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.2})
		client := n.Dialer(&l).Dial()
		server := l.Accept()
		const sent = 5000
		echoed := 0
		stream := 0
		for now := range sent + 500 {
			if now < sent {
				client.SendDatagram([]byte{byte(now)})
				server.Write([]byte{byte(now)})
			}
			data, _ := client.Receive()
			for _, b := range data {
				if b != byte(stream) {
					t.Fatalf("stream byte %d is %d", stream, b)
				}
				stream++
			}
			for p := server.ReceiveDatagram(); p != nil; p = server.ReceiveDatagram() {
				server.SendDatagram(p)
			}
			for p := client.ReceiveDatagram(); p != nil; p = client.ReceiveDatagram() {
				echoed++
				if byte(now)-p[0] < 100 || byte(now)-p[0] > 122 {
					t.Fatalf("a round trip took %d ms", byte(now)-p[0])
				}
			}
			time.Sleep(time.Millisecond)
		}
		// With 20% loss in each direction, 64% of datagrams should return. The bounds are nine standard deviations
		// away.
		if stream != sent || echoed < 2900 || echoed > 3500 {
			t.Errorf("%d stream bytes and %d echoes of %d", stream, echoed, sent)
		}
	})
}

func TestWhatIsHeldBackIsSentWhenTheListenerCloses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var inner memory.Listener
		var n Network
		n.Set(Conditions{Lag: time.Second, Loss: 0.5})
		l := n.Listener(&inner)
		client := n.Dialer(&inner).Dial()
		l.Accept().Write([]byte("goodbye"))
		if err := l.Close(); err != nil {
			t.Error(err)
		}
		conformance.ExpectAll(t, client, []byte("goodbye"), 0)
	})
}

func TestANilArgumentFailsAtTheCall(t *testing.T) {
	conformance.ExpectPanic(t, "the dialer is nil", func() { new(Network).Dialer(nil) })
	conformance.ExpectPanic(t, "the listener is nil", func() { new(Network).Listener(nil) })
}
