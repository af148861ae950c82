//go:build !js

package room

import (
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

func quicDialer(address string) transport.Dialer { return quic.Dialer{Address: address} }
