package game

// The game has two modes, which have the same rules and different numbers of players.
const (
	// Scramble is the name of the mode for a few players.
	Scramble = "scramble"
	// ScrambleSeats is the most players in a scramble.
	ScrambleSeats = 4
	// Duel is the name of the mode for two players.
	Duel = "duel"
	// DuelSeats is the most players in a duel.
	DuelSeats = 2
)

// Farewell is the reason that players are given when their match ends because its round has finished.
const Farewell = "the round is over"
