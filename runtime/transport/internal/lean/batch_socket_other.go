//go:build !linux

package lean

import (
	"errors"
	"net"
	"net/netip"
	"time"
)

// batchSocket is never created on this system, which cannot steer packets between two sockets on one port.
type batchSocket struct{}

func openBatchSocket(*net.UDPConn) (*batchSocket, error) { return nil, errors.ErrUnsupported }

func (*batchSocket) read(time.Time) ([]incoming, bool) { return nil, false }

func (*batchSocket) write(*batch) {}

func (*batchSocket) close() error { return nil }

func sourceControl(netip.Addr) []byte { return nil }
