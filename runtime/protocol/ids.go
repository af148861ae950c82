package protocol

// ID identifies an entity. It is the same on every machine, and is never reused. The top 16 bits say which server
// made the entity. Zero means no entity.
type ID uint64

// Peer identifies a player for as long as a server runs. Zero is the server itself.
type Peer uint64

// Tick is the number of a simulation step.
type Tick uint64
