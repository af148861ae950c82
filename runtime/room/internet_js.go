package room

import (
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/browser"
)

func quicDialer(address string) transport.Dialer { return browser.Dialer{Address: address} }
