package protocol

// ID names an entity on every machine, and is never reused. The top 16 bits
// say which server made it. Zero names no entity.
type ID uint64

// Peer names a player for as long as a server runs. Zero is the server itself.
type Peer uint64

// Tick counts simulation steps.
type Tick uint64
