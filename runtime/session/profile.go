package session

import (
	"fmt"
	"strings"
)

// Topology is where the authority runs.
type Topology string

// The topologies.
const (
	ListenHost      Topology = "listen-host"
	DedicatedServer Topology = "dedicated-server"
)

// Trust is how far a session's results are believed.
type Trust string

// The tiers of trust.
const (
	HostLocal   Trust = "host-local"
	Community   Trust = "community"
	Competitive Trust = "competitive"
)

// RulesetLock is who may change the rules.
type RulesetLock string

// The locks.
const (
	RulesOpen        RulesetLock = "open"               // the host, at any time
	RulesCommunity   RulesetLock = "community-locked"   // the operator, before the server starts
	RulesCompetitive RulesetLock = "competitive-locked" // nobody: only the game's own rulesets run
)

// Progression is where what players earn may be written.
type Progression string

// The policies.
const (
	LocalOnly         Progression = "local-only"
	ServerLocal       Progression = "server-local"
	CompetitiveSigned Progression = "competitive-signed"
)

// Profile is a kind of session. A game may make its own.
type Profile struct {
	ID          string
	Topology    Topology
	Trust       Trust
	Rules       RulesetLock
	Progression Progression
	AllowsMods  bool
	// ExactBuild refuses any other build than the host's. Without it a host serves older minor versions.
	ExactBuild bool
}

// FreeHost is a game that a player hosts.
func FreeHost() Profile {
	return Profile{ID: "free-host", Topology: ListenHost, Trust: HostLocal, Rules: RulesOpen, Progression: LocalOnly, AllowsMods: true}
}

// CommunityDedicated is a server that anyone may run.
func CommunityDedicated() Profile {
	return Profile{ID: "community-dedicated", Topology: DedicatedServer, Trust: Community, Rules: RulesCommunity, Progression: ServerLocal, AllowsMods: true}
}

// CompetitiveDedicated is a licensed server whose results are signed.
func CompetitiveDedicated() Profile {
	return Profile{ID: "competitive-dedicated", Topology: DedicatedServer, Trust: Competitive, Rules: RulesCompetitive, Progression: CompetitiveSigned, ExactBuild: true}
}

// canonical returns a profile's ID as it is compared, with the legacy ones under their present names.
func canonical(id string) string {
	switch id = strings.ToLower(strings.TrimSpace(id)); id {
	case "steam-host-authoritative":
		return FreeHost().ID
	case "steam-dedicated-server-authoritative":
		return CommunityDedicated().ID
	default:
		return id
	}
}

// Resolve returns the built-in profile with an ID, or with none the best for a topology.
// licensed says that a licence allows the competitive one.
func Resolve(topology Topology, licensed bool, id string) (Profile, error) {
	var usable []string
	for _, p := range [...]Profile{FreeHost(), CompetitiveDedicated(), CommunityDedicated()} {
		allowed, named := licensed || p.Trust != Competitive, canonical(id) == p.ID
		switch {
		case p.Topology != topology && named:
			return Profile{}, fmt.Errorf("profile %s is for a %s, and this is a %s", p.ID, p.Topology, topology)
		case p.Topology != topology:
		case allowed && (named || canonical(id) == ""):
			return p, nil
		case named:
			return Profile{}, fmt.Errorf("profile %s needs a licence that allows it", p.ID)
		default:
			usable = append(usable, p.ID)
		}
	}
	return Profile{}, fmt.Errorf("a %s has no profile %q; it has %s", topology, id, strings.Join(usable, " and "))
}
