package rules

import "iter"

// SmallestTeam returns the team with the fewest players, which is the team that a new player should join. The teams are
// numbered from 0 to teams-1, and players yields the team of each current player. A player with any other team number,
// such as a spectator, is not counted.
func SmallestTeam(teams int, players iter.Seq[int]) (smallest int) {
	if teams < 1 || players == nil {
		return 0
	}
	sizes := make([]int, teams)
	for team := range players {
		if team >= 0 && team < teams {
			sizes[team]++
		}
	}
	for team, size := range sizes {
		if size < sizes[smallest] {
			smallest = team
		}
	}
	return smallest
}
