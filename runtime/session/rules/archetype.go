// Package rules has small helpers for a match: teams, spawn points, scores, and checks on
// what players claim. It imports only world, so gameplay may use it. Its types are plain
// data, to keep in a channel or beside the world.
package rules

import (
	"iter"
	"math"
)

// Archetype is a kind of match.
type Archetype uint8

// The archetypes.
const (
	CoOp Archetype = iota
	Deathmatch
	TeamMatch
	Sandbox
)

// Hostile reports whether players of two teams may hurt each other.
func (a Archetype) Hostile(team, other int) bool {
	return a == Deathmatch || a == TeamMatch && team != other
}

// SmallestTeam returns which of so many teams a newcomer should join, given the team of each player.
func SmallestTeam(teams int, players iter.Seq[int]) (smallest int) {
	sizes := make([]int, teams)
	for team := range players {
		sizes[team]++
	}
	for team, size := range sizes {
		if size < sizes[smallest] {
			smallest = team
		}
	}
	return smallest
}

// Safest returns the spawn point that is furthest from its nearest threat, the first of any that tie.
func Safest[P any](points []P, threats iter.Seq[P], distance func(a, b P) float32) (safest P) {
	most := float32(-1)
	for _, point := range points {
		room := float32(math.Inf(1))
		for threat := range threats {
			room = min(room, distance(point, threat))
		}
		if room > most {
			safest, most = point, room
		}
	}
	return safest
}

// Winner returns the one side that is in the lead and has reached a goal, if there is one.
func Winner[N ~uint8 | ~uint16 | ~uint32 | ~int16 | ~int32 | ~int64 | ~int](scores []N, goal N) (side int, won bool) {
	for i, score := range scores {
		if i == 0 || score > scores[side] {
			side, won = i, score >= goal
		} else if score == scores[side] {
			won = false
		}
	}
	return side, won
}
