package protocol

// Traffic says what a connection has cost on the network, and which path its datagrams take.
type Traffic struct {
	// Path names the path that datagrams take at the moment: "srtp" for the lean path, or else the name of the
	// transport, such as "quic". It is empty if the connection does not say.
	Path string
	// BytesSent and BytesReceived estimate the size of the connection's whole IP packets. Besides the payload, they
	// count headers, encryption, acknowledgements and retransmissions.
	BytesSent, BytesReceived uint64
	// Rejected counts the packets that were addressed to this connection's lean path, and were dropped because they
	// were forged, replayed or truncated.
	Rejected uint64
}
