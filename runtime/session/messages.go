package session

// This file declares the session's own channel and RPCs. The names of these structs and of their fields are part of
// the released protocol, which net_lock.go records, so they cannot be changed.

// shared is the channel that replicates the roster. It is set on the world's root entity.
//
//net:channel name=netgen.session reliable
type shared struct{ Roster Roster }

// setReady tells the host whether the sender's player is ready.
//
//net:rpc rate=20
type setReady struct{ Ready bool }

// sceneLoaded tells the host that the sender has loaded the scene whose [Roster.SceneNumber] is Number.
//
//net:rpc rate=20
type sceneLoaded struct{ Number uint64 }

// succession is the RPC that carries one piece of an encoded migration state from the host to a successor.
//
//net:rpc to=clients reply=kept
type succession struct {
	// First marks the first piece of a state. The successor then drops the pieces of any unfinished state.
	First bool
	// Last marks the piece that completes the state.
	Last  bool
	Piece []byte `net:"len=262144"`
}

// kept is the reply with which a successor acknowledges one piece of a migration state.
type kept struct{}

// speech carries one voice frame from the speaker to the host.
//
//net:rpc unreliable rate=100
type speech struct {
	// Sequence rises by one with each frame that the speaker sends.
	Sequence uint16
	Frame    []byte `net:"len=900"`
}

// relayed is the RPC that carries one voice frame from the host to a player who hears the speaker.
//
//net:rpc to=clients unreliable
type relayed struct{ Voice Voice }
