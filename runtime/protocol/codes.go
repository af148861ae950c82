package protocol

// Code is a stable name for why something was refused. It is an error, so
// errors.Is(err, protocol.ServerFull) works on whatever carries one.
type Code string

func (c Code) Error() string { return string(c) }

// Why a connection was refused or ended.
const (
	LayoutMismatch    Code = "LAYOUT_MISMATCH" // a package is missing or differs
	WireMismatch      Code = "WIRE_MISMATCH"   // the two ends speak different netgen wire versions
	IncompatibleMajor Code = "INCOMPATIBLE_MAJOR"
	ServerTooOld      Code = "SERVER_TOO_OLD"
	ClientTooOld      Code = "CLIENT_TOO_OLD" // for the server's configured minimum, or for an RPC that it does not have
	ServerFull        Code = "SERVER_FULL"
	Denied            Code = "DENIED" // by the game's admission check
	Kicked            Code = "KICKED"
	Replaced          Code = "REPLACED" // the same player has connected again
	ServerClosed      Code = "SERVER_CLOSED"
	Left              Code = "LEFT" // the client closed the connection
	ConnectionLost    Code = "CONNECTION_LOST"
	TimedOut          Code = "TIMED_OUT"
	TooSlow           Code = "TOO_SLOW" // the peer stopped reading the stream
	TooLarge          Code = "TOO_LARGE"
	Malformed         Code = "MALFORMED"
	Internal          Code = "INTERNAL" // the other end failed; its log has the cause
)

// Why an RPC, a command or a write was refused. Those above apply too.
const (
	Refused        Code = "REFUSED" // by the game, with world.Refuse
	Invalid        Code = "INVALID" // it failed its tags, its Validate method or a guard
	EmptyPayload   Code = "EMPTY_PAYLOAD"
	WrongDirection Code = "WRONG_DIRECTION"
	RateLimited    Code = "RATE_LIMITED"
	TooManyCalls   Code = "TOO_MANY_CALLS"
	QueueFull      Code = "QUEUE_FULL"
	NoHandler      Code = "NO_HANDLER"
	NotConnected   Code = "NOT_CONNECTED"
	Canceled       Code = "CANCELED"
	Answered       Code = "ANSWERED"       // the request has had its answer
	UnknownEntity  Code = "UNKNOWN_ENTITY" // it is gone, or hidden from the sender
	NotOwner       Code = "NOT_OWNER"
	ReadOnly       Code = "READ_ONLY"
	Overridden     Code = "OVERRIDDEN" // the server had written the channel since the client last heard
	TickTooOld     Code = "TICK_TOO_OLD"
	TickTooFar     Code = "TICK_TOO_FAR"
)

// Refusal is an error whose text is meant for the other end. No other error's
// text crosses the wire.
type Refusal struct {
	Code   Code
	Reason string // fit to show a player
}

func (r *Refusal) Error() string {
	if r.Reason == "" {
		return string(r.Code)
	}
	return string(r.Code) + ": " + r.Reason
}

func (r *Refusal) Unwrap() error { return r.Code }
