package message

// Wire version 1 has codes for only eight kinds of frame. But a client never sends a Notice, and a server never sends a
// Write. So the Notice code from a client, and the Write code from a server, each mark an extension frame. The frame's
// Number then gives its real kind. Nothing outside this file needs to know that.
const (
	clientExtension = Notice
	serverExtension = Write
)

// The numbers of extension frames.
const (
	routedNumber    = 0 // a RoutedCall, a Receipt, or a HandOffAnswer, which is a receipt with no serial
	controlNumber   = 1 // a control message, or a HandOffQuery, which is a control message with no payload
	rollbacksNumber = 2 // a RollbackCount
)

// toWire returns a header with the code and number that it has on the wire.
func toWire(h FrameHeader) FrameHeader {
	extension := func(code Kind, number int) FrameHeader {
		return FrameHeader{Kind: code, Number: number, About: h.About, Serial: h.Serial}
	}
	switch h.Kind {
	case RollbackCount:
		return extension(clientExtension, rollbacksNumber)
	case RoutedCall:
		return extension(clientExtension, routedNumber)
	case ControlToZone, HandOffQuery:
		return extension(clientExtension, controlNumber)
	case Receipt, HandOffAnswer:
		return extension(serverExtension, routedNumber)
	case ControlToClient:
		return extension(serverExtension, controlNumber)
	default:
		return h
	}
}

// clientExtensionKind returns the kind of a client's extension frame. An unknown extension keeps its kind from the
// wire, so the server refuses the frame.
func clientExtensionKind(f Frame) Kind {
	switch {
	case f.Number == routedNumber:
		return RoutedCall
	case f.Number == controlNumber && len(f.Payload) == 0:
		return HandOffQuery
	case f.Number == controlNumber:
		return ControlToZone
	case f.Number == rollbacksNumber:
		return RollbackCount
	default:
		return f.Kind
	}
}

// serverExtensionKind returns the kind of a server's extension frame.
func serverExtensionKind(f Frame) Kind {
	switch {
	case f.Number == controlNumber:
		return ControlToClient
	case f.Serial == 0:
		return HandOffAnswer
	default:
		return Receipt
	}
}
