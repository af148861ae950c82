// Package limits holds the runtime's fixed limits that a game's code has no need to refer to.
package limits

import "time"

// docs/limits.md says what happens when each limit is exceeded.
const (
	// MaxDatagramsPerSnapshot is the most datagrams that one client is sent for one snapshot. One
	// acknowledgement covers 64 datagrams, and so at least two whole snapshots.
	MaxDatagramsPerSnapshot = 32
	// MaxEntityChannels is the most channels on one entity.
	MaxEntityChannels = 64
	// MaxAncestors is the most entities above a child: its parent, that entity's parent, and so on.
	MaxAncestors = 32
	// DefaultPeers is the limit on players if a server's configuration sets none.
	DefaultPeers = 256
	// MaxVisible is the most entities that one client is told of at a time.
	MaxVisible = 1 << 20
	// MaxServerMessage is the most bytes of one snapshot's reliable changes, such as the whole world that is sent
	// to a client when it joins.
	MaxServerMessage = 64 << 20
	// MaxEditedBytes is the most bytes of strings and collections that one message may make from edits. Any more are
	// sent whole.
	MaxEditedBytes = 64 << 20
	// MaxQueue is the most bytes of reliable RPCs that wait to be sent on one connection.
	MaxQueue = 4 << 20
	// MaxUnreliableQueue is the most bytes of unreliable RPCs that wait to be sent on one connection.
	MaxUnreliableQueue = 16 << 10
	// MaxCalls is the most requests in flight on a connection, each way.
	MaxCalls = 256
	// MaxItemsPerTick is the most RPCs and writes that a server takes from one client in a tick.
	// Reliable and unreliable frames are counted separately.
	MaxItemsPerTick = 256
	// CommandWindow is how many ticks early or late a command may be.
	CommandWindow = 128
	// MaxInputDelay is the most ticks by which a client may delay its player's input.
	MaxInputDelay = 30
	// MaxPredicted is the most entities that one client predicts from one server.
	MaxPredicted = 2048
	// MaxPredictedLanes is the most 32-bit words that the exact values of those entities may take together.
	MaxPredictedLanes = 1 << 18
	// MaxLog is the most bytes of events that a retained log may gain after it was last compacted.
	MaxLog = 4 << 20
	// MaxJobs is the most calls of world.Go that run at once.
	MaxJobs = 10_000
	// MaxHello is the most bytes in a client's first message, its token included.
	MaxHello = 64 << 10
	// MaxReason is the most bytes of a refusal's text. Longer text is cut short.
	MaxReason = 1024
	// MaxName is the most bytes in the name of a player, a session or a zone.
	MaxName = 64
	// MaxText is the most bytes in the name of a scene, or in a message of the day.
	MaxText = 1024
	// MaxPendingHandshakes is the most connections that may wait to send their first message.
	MaxPendingHandshakes = 1024
	// HandshakeTimeout is how long a connection may take to send its first message.
	HandshakeTimeout = 10 * time.Second
	// JoinFailures is how many wrong guesses one address may make in a row, unless the game sets another limit.
	JoinFailures = 5
	// JoinFailureInterval is how long it takes for one of those guesses to be forgiven.
	JoinFailureInterval = 12 * time.Second
	// MaxStride is the number of snapshots between two updates of a distant entity, at the lowest level of detail.
	MaxStride = 4
	// FarSpan is the fewest snapshots by which a record's far baseline is older than its newer baseline.
	FarSpan = 6
	// History is the age, in snapshots, at which a state can no longer serve as a baseline.
	History = 32
)
