package nettest

import (
	"fmt"
	"math"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// UseWireVersion makes a client speak an earlier version of the wire format, from its next connection on. A test can
// then check that players who have not updated their game can still play it.
func UseWireVersion(c *client.Client, version int) error {
	isByte := version >= 0 && version <= math.MaxUint8
	if !isByte || !hooks.Of(c.World()).UseWireVersion(message.Version(version)) {
		return fmt.Errorf("the wire version is %d; it must be from 1 to %d", version, protocol.WireVersion)
	}
	return nil
}
