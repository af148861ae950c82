package dedicated

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/runtime/session"
)

// DefaultRuleset is the name of the ruleset that runs unless the operator chooses another.
const DefaultRuleset = "standard"

// Ruleset holds the settings that affect play, such as a score limit. Its keys are in lower case.
type Ruleset map[string]string

// UnmarshalTOML reads a table of rules. It converts numbers and booleans to strings, so the operator need not quote
// them.
func (r *Ruleset) UnmarshalTOML(table any) error {
	values, ok := table.(map[string]any)
	if !ok {
		return errors.New("rules must be a table, under [rules]")
	}
	*r = Ruleset{}
	for key, value := range values {
		switch value.(type) {
		case string, int64, float64, bool:
			(*r)[key] = fmt.Sprint(value)
		default:
			return fmt.Errorf("rule %q must be a text, a number, true or false", key)
		}
	}
	return nil
}

// Hash returns a short hash of the rules. Equal rules have the same hash on every machine.
func (r Ruleset) Hash() string {
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(r)) {
		fmt.Fprintf(hash, "%q=%q\n", key, r[key])
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// with returns a new ruleset that is a copy of r with the given changes applied. Every key of the result is in lower
// case.
func (r Ruleset) with(changes Ruleset) Ruleset {
	merged := Ruleset{}
	for _, from := range []Ruleset{r, changes} {
		for key, value := range from {
			merged[strings.ToLower(key)] = value
		}
	}
	return merged
}

// chooseRules returns the name of the ruleset that the operator chose, and that ruleset with the operator's changes
// applied. It refuses a change to an unknown rule, and any change under the competitive profile.
func chooseRules(offered map[string]Ruleset, c Config, profile session.Profile) (string, Ruleset, error) {
	if len(offered) == 0 {
		offered = map[string]Ruleset{DefaultRuleset: nil}
	}
	names := slices.Sorted(maps.Keys(offered))
	wanted := cmp.Or(c.Ruleset, DefaultRuleset)
	index := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) })
	if index < 0 {
		return "", nil, fmt.Errorf("ruleset is %q; the game has %s", c.Ruleset, strings.Join(names, ", "))
	}

	name := names[index]
	base := Ruleset{}.with(offered[name])
	for _, key := range slices.Sorted(maps.Keys(c.Rules)) {
		if _, known := base[key]; !known {
			return "", nil, fmt.Errorf("%q is not a rule; ruleset %s has %q", key, name, slices.Sorted(maps.Keys(base)))
		}
		if profile.Rules == session.RulesCompetitive && c.Rules[key] != base[key] {
			return "", nil, fmt.Errorf("profile %s allows no change to rule %q", profile.ID, key)
		}
	}
	return name, base.with(c.Rules), nil
}
