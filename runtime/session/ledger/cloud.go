package ledger

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// CloudPolicy says which of a game's files may be synced to a player's cloud storage. A
// pattern is as for [path.Match], and covers all below a folder that it matches. One with no
// slash matches a name at any depth if it is an exclusion. Letter case and the kind of slash do not count.
type CloudPolicy struct {
	Allow, Exclude []string
}

// DefaultCloudPolicy allows a player's own saves and settings, and never a server's files, keys or logs.
func DefaultCloudPolicy() CloudPolicy {
	return CloudPolicy{
		Allow:   []string{"progression", "saves", "settings"},
		Exclude: []string{"server", "logs", "*.log", "*.key", "*.licence", "*.tmp"},
	}
}

func tidy(name string) string { return path.Clean(strings.ToLower(strings.ReplaceAll(name, `\`, "/"))) }

// Eligible reports whether a file, relative to the game's data folder, is allowed and not excluded.
// Nothing is if a pattern is malformed.
func (p CloudPolicy) Eligible(file string) bool {
	name := tidy(file)
	if path.IsAbs(name) || name == ".." || strings.HasPrefix(name, "../") || strings.Contains(name, ":") {
		return false
	}
	malformed := false
	covers := func(anyDepth bool) func(string) bool {
		return func(pattern string) bool {
			for at := name; at != "."; at = path.Dir(at) {
				subject := at
				if anyDepth && !strings.Contains(tidy(pattern), "/") {
					subject = path.Base(at)
				}
				matches, err := path.Match(tidy(pattern), subject)
				if malformed = malformed || err != nil; matches {
					return true
				}
			}
			return false
		}
	}
	return slices.ContainsFunc(p.Allow, covers(false)) && !slices.ContainsFunc(p.Exclude, covers(true)) && !malformed
}

// String describes the policy, for a support ticket.
func (p CloudPolicy) String() string { return fmt.Sprintf("synced: %q, except %q", p.Allow, p.Exclude) }
