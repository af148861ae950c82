//go:build !linux

package quic

// offloadRefused is always false, since quic-go uses segmentation offload only on Linux.
func offloadRefused(error, []byte) bool { return false }
