package quic

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

// offloadRefused reports whether a send failed because its control messages asked
// for segmentation offload, and the network card cannot do that.
func offloadRefused(err error, control []byte) bool {
	messages, _ := unix.ParseSocketControlMessage(control) // quic-go built the messages, so they are valid.
	return errors.Is(err, unix.EIO) && slices.ContainsFunc(messages, func(m unix.SocketControlMessage) bool {
		return m.Header.Level == unix.IPPROTO_UDP && m.Header.Type == unix.UDP_SEGMENT
	})
}
