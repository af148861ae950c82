package zone

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/transport"
)

// maxAddress is the most bytes in the address of a lobby or a server.
const maxAddress = 300

// listen starts to listen on a network, and returns the address that players must dial.
func listen(network session.Network) (transport.Listener, string, error) {
	listener, address, err := network.Listen()
	if err == nil && listener == nil {
		err = errors.New("the Network returned a nil listener")
	}
	if err == nil && len(address) > maxAddress {
		tooLong := fmt.Errorf("its address has %d bytes, and the limit is %d", len(address), maxAddress)
		err = errors.Join(tooLong, listener.Close())
	}
	if err != nil {
		return nil, "", fmt.Errorf("listen: %w", err)
	}
	return listener, address, nil
}
