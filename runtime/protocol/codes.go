package protocol

// Code is a stable name for the reason that something was refused. A Code is an error, so
// errors.Is(err, protocol.ServerFull) works on any error that wraps one.
type Code string

func (c Code) Error() string { return string(c) }

// These codes say why a connection was refused or ended.
const (
	// LayoutMismatch means that one end lacks a package of the protocol, or has a different layout for it.
	LayoutMismatch Code = "LAYOUT_MISMATCH"
	// WireMismatch means that the two ends speak different versions of netgen's wire format.
	WireMismatch Code = "WIRE_MISMATCH"
	// IncompatibleMajor means that the two ends have different major versions of a package.
	IncompatibleMajor Code = "INCOMPATIBLE_MAJOR"
	// ServerTooOld means that the client has a newer minor version of a package than the server has.
	ServerTooOld Code = "SERVER_TOO_OLD"
	// ClientTooOld means that the client is older than the server's configured minimum, or is too old
	// to have an RPC that the server tried to send.
	ClientTooOld Code = "CLIENT_TOO_OLD"
	// ServerFull means that the server has reached its limit on players.
	ServerFull Code = "SERVER_FULL"
	// Denied means that the game's admission check turned the client away.
	Denied Code = "DENIED"
	// Kicked means that the server removed the player.
	Kicked Code = "KICKED"
	// Replaced means that the same player has connected again.
	Replaced Code = "REPLACED"
	// ServerClosed means that the server has shut down.
	ServerClosed Code = "SERVER_CLOSED"
	// Left means that the client closed the connection.
	Left Code = "LEFT"
	// ConnectionLost means that the connection ended without the message that announces a normal close.
	ConnectionLost Code = "CONNECTION_LOST"
	// TimedOut means that the other end did not answer in time.
	TimedOut Code = "TIMED_OUT"
	// TooSlow means that the other end stopped reading the stream.
	TooSlow Code = "TOO_SLOW"
	// TooLarge means that a message was over its size limit.
	TooLarge Code = "TOO_LARGE"
	// Malformed means that a message could not be decoded.
	Malformed Code = "MALFORMED"
	// Internal means that the other end failed. The cause is in that end's log.
	Internal Code = "INTERNAL"
)

// These codes say why an RPC, a command or a write was refused. The codes for connections can appear too.
const (
	Refused        Code = "REFUSED" // the game called world.Refuse
	Invalid        Code = "INVALID" // the value failed its tags, its Validate method or a guard
	EmptyPayload   Code = "EMPTY_PAYLOAD"
	WrongDirection Code = "WRONG_DIRECTION"
	RateLimited    Code = "RATE_LIMITED"
	TooManyCalls   Code = "TOO_MANY_CALLS"
	QueueFull      Code = "QUEUE_FULL"
	NoHandler      Code = "NO_HANDLER"
	NotConnected   Code = "NOT_CONNECTED"
	Canceled       Code = "CANCELED"
	Answered       Code = "ANSWERED"       // the request has already been answered
	UnknownEntity  Code = "UNKNOWN_ENTITY" // the entity is gone, or is hidden from the sender
	NotOwner       Code = "NOT_OWNER"
	ReadOnly       Code = "READ_ONLY"
	Overridden     Code = "OVERRIDDEN" // the server wrote the channel after the client last saw it
	TickTooOld     Code = "TICK_TOO_OLD"
	TickTooFar     Code = "TICK_TOO_FAR"
)

// Refusal is an error whose text is meant for the other end. The text of any other error is never sent.
type Refusal struct {
	Code Code
	// Reason is text that can be shown to a player.
	Reason string
}

func (r *Refusal) Error() string {
	if r == nil {
		return "a nil *protocol.Refusal"
	}
	if r.Reason == "" {
		return string(r.Code)
	}
	return string(r.Code) + ": " + r.Reason
}

func (r *Refusal) Unwrap() error {
	if r == nil {
		return nil
	}
	return r.Code
}
