// Package rules has small helpers for a match: teams, spawn points, scores, and checks on what players claim to have
// done. It imports only package world, so gameplay code may use it. Its types are plain data, which a game can keep in
// a channel or outside the world.
package rules

// Archetype is a kind of match.
type Archetype uint8

const (
	// CoOp is a match in which all players are on the same side.
	CoOp Archetype = iota
	// Deathmatch is a match in which every player fights every other player.
	Deathmatch
	// TeamMatch is a match in which players fight only the players of other teams.
	TeamMatch
	// Sandbox is free play, in which players cannot hurt each other.
	Sandbox
)

// Hostile reports whether a player on team may hurt a player on the other team. The two teams can be the same.
func (a Archetype) Hostile(team, other int) bool {
	return a == Deathmatch || a == TeamMatch && team != other
}
