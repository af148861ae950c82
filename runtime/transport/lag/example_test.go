package lag_test

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/transport/lag"
	"github.com/netgen-go/netgen/runtime/transport/memory"
)

func Example() {
	var network lag.Network
	var listener memory.Listener
	conn := network.Dialer(&listener).Dial()
	other := listener.Accept()
	for _, loss := range []float64{1, 0} {
		network.Set(lag.Conditions{Loss: loss})
		conn.SendDatagram([]byte("ping"))
		conn.ReceiveDatagram() // Polling the connection sends the datagrams that are due.
		fmt.Printf("loss %v: %q\n", loss, other.ReceiveDatagram())
	}
	// Output:
	// loss 1: ""
	// loss 0: "ping"
}
