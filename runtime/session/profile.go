package session

import (
	"fmt"
	"strings"
)

// Topology says where a session's server runs.
type Topology string

const (
	// ListenHost runs the server on the machine of one of the players.
	ListenHost Topology = "listen-host"
	// DedicatedServer runs the server on a machine that has no player.
	DedicatedServer Topology = "dedicated-server"
)

// Trust says how far other people can rely on a session's results.
type Trust string

const (
	// HostLocal means that a player's own machine produces the results, so they are only as honest as that player.
	HostLocal Trust = "host-local"
	// Community means that a server which anyone may run produces the results, so they are only as honest as its
	// operator.
	Community Trust = "community"
	// Competitive means that a licensed server produces the results.
	Competitive Trust = "competitive"
)

// RulesetLock says who may change a session's rules.
type RulesetLock string

const (
	// RulesOpen lets the host change the rules at any time.
	RulesOpen RulesetLock = "open"
	// RulesCommunity lets the operator change the rules, but only before the server starts.
	RulesCommunity RulesetLock = "community-locked"
	// RulesCompetitive lets nobody change the rules. Only the game's own rulesets can run.
	RulesCompetitive RulesetLock = "competitive-locked"
)

// Progression says where the rewards that players earn may be stored.
type Progression string

const (
	// LocalOnly stores rewards on each player's own machine.
	LocalOnly Progression = "local-only"
	// ServerLocal stores rewards on the server.
	ServerLocal Progression = "server-local"
	// CompetitiveSigned stores rewards on the server, which signs its results.
	CompetitiveSigned Progression = "competitive-signed"
)

// Profile describes a kind of session. [FreeHost], [CommunityDedicated] and [CompetitiveDedicated] are built in, and a
// game may define its own profiles.
type Profile struct {
	// ID names the profile in tokens and settings.
	ID          string
	Topology    Topology
	Trust       Trust
	Rules       RulesetLock
	Progression Progression
	// AllowsMods lets a host with a modded manifest start the session.
	AllowsMods bool
	// ExactBuild refuses every guest whose build differs from the host's. If it is false, the host also serves guests
	// with older minor versions of the protocol.
	ExactBuild bool
	// JoinLimit limits the failed attempts to join from each address.
	JoinLimit JoinLimit
}

// FreeHost returns the profile of a game that a player hosts.
func FreeHost() Profile {
	return Profile{
		ID:          "free-host",
		Topology:    ListenHost,
		Trust:       HostLocal,
		Rules:       RulesOpen,
		Progression: LocalOnly,
		AllowsMods:  true,
	}
}

// CommunityDedicated returns the profile of a dedicated server that anyone may run.
func CommunityDedicated() Profile {
	return Profile{
		ID:          "community-dedicated",
		Topology:    DedicatedServer,
		Trust:       Community,
		Rules:       RulesCommunity,
		Progression: ServerLocal,
		AllowsMods:  true,
	}
}

// CompetitiveDedicated returns the profile of a licensed dedicated server whose results are signed.
func CompetitiveDedicated() Profile {
	return Profile{
		ID:          "competitive-dedicated",
		Topology:    DedicatedServer,
		Trust:       Competitive,
		Rules:       RulesCompetitive,
		Progression: CompetitiveSigned,
		ExactBuild:  true,
	}
}

// canonicalProfileID returns the form in which profile IDs are compared: trimmed, in lower case, and with each legacy
// alias replaced by the ID that the alias stands for.
func canonicalProfileID(id string) string {
	id = strings.ToLower(strings.TrimSpace(id))
	switch id {
	case "steam-host-authoritative":
		return FreeHost().ID
	case "steam-dedicated-server-authoritative":
		return CommunityDedicated().ID
	default:
		return id
	}
}

// Resolve returns the built-in profile that has the given ID. If id is empty, Resolve returns the most trusted profile
// that is allowed for the topology. The competitive profile is allowed only if licensed is true.
func Resolve(topology Topology, licensed bool, id string) (Profile, error) {
	wanted := canonicalProfileID(id)
	var usable []string
	for _, p := range [...]Profile{FreeHost(), CompetitiveDedicated(), CommunityDedicated()} {
		named := p.ID == wanted
		if p.Topology != topology {
			if named {
				return Profile{}, fmt.Errorf("profile %s is for a %s, and this is a %s", p.ID, p.Topology, topology)
			}
			continue
		}

		allowed := licensed || p.Trust != Competitive
		switch {
		case allowed && (named || wanted == ""):
			return p, nil
		case named:
			return Profile{}, fmt.Errorf("profile %s needs a licence that allows it", p.ID)
		default:
			usable = append(usable, p.ID)
		}
	}
	return Profile{}, fmt.Errorf("a %s has no profile %q; it has %s", topology, id, strings.Join(usable, " and "))
}
