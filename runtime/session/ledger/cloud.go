package ledger

import (
	"fmt"
	"path"
	"strings"
)

// CloudPolicy says which of a game's files may be synced to a player's cloud storage.
//
// Patterns have the syntax of [path.Match]. A pattern that matches a folder covers everything below that folder.
// Matching ignores letter case, and treats a backslash as a slash.
type CloudPolicy struct {
	// Allow holds patterns for the paths that may be synced, relative to the game's data folder.
	Allow []string
	// Exclude holds patterns for the paths that must not be synced, and overrides Allow. An Exclude pattern with no
	// slash matches a file or folder of that name at any depth.
	Exclude []string
}

// DefaultCloudPolicy allows a player's own saves and settings, and excludes server files, keys and logs.
func DefaultCloudPolicy() CloudPolicy {
	return CloudPolicy{
		Allow:   []string{"progression", "saves", "settings"},
		Exclude: []string{"server", "logs", "*.log", "*.key", "*.licence", "*.tmp"},
	}
}

// normalizePath returns the form in which paths and patterns are compared.
func normalizePath(name string) string {
	return path.Clean(strings.ToLower(strings.ReplaceAll(name, `\`, "/")))
}

// Eligible reports whether a file is allowed and is not excluded. The path is relative to the game's data folder.
// A malformed pattern makes the file ineligible.
func (p CloudPolicy) Eligible(file string) bool {
	name := normalizePath(file)
	isAbsolute := path.IsAbs(name) || strings.Contains(name, ":")
	leavesFolder := name == ".." || strings.HasPrefix(name, "../")
	if isAbsolute || leavesFolder {
		return false
	}

	allowed, err := anyCovers(p.Allow, name, false)
	if err != nil || !allowed {
		return false
	}
	excluded, err := anyCovers(p.Exclude, name, true)
	return err == nil && !excluded
}

// anyCovers reports whether any pattern matches the file or one of the folders above the file. If anyDepth is true,
// a pattern with no slash is matched against only the last element of each path.
func anyCovers(patterns []string, file string, anyDepth bool) (bool, error) {
	for _, pattern := range patterns {
		pattern = normalizePath(pattern)
		matchBase := anyDepth && !strings.Contains(pattern, "/")
		for prefix := file; prefix != "."; prefix = path.Dir(prefix) {
			subject := prefix
			if matchBase {
				subject = path.Base(prefix)
			}
			matches, err := path.Match(pattern, subject)
			if matches || err != nil {
				return matches, err
			}
		}
	}
	return false, nil
}

// String describes the policy in one line, for example for a support request.
func (p CloudPolicy) String() string { return fmt.Sprintf("synced: %q, except %q", p.Allow, p.Exclude) }
