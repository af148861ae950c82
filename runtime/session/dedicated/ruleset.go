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

// Ruleset is the settings that affect play. Its keys are in lower case.
type Ruleset map[string]string

// UnmarshalTOML takes a number or a boolean as its text, so that it needs no quotes.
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

// Hash is the same for the same rules on any machine.
func (r Ruleset) Hash() string {
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(r)) {
		fmt.Fprintf(hash, "%q=%q\n", key, r[key])
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

func (r Ruleset) with(changes Ruleset) Ruleset {
	merged := Ruleset{}
	for _, from := range []Ruleset{r, changes} {
		for key, value := range from {
			merged[strings.ToLower(key)] = value
		}
	}
	return merged
}

// chooseRules returns the name and the rules that a config asks for.
func chooseRules(offered map[string]Ruleset, c Config, profile session.Profile) (string, Ruleset, error) {
	if len(offered) == 0 {
		offered = map[string]Ruleset{DefaultRuleset: nil}
	}
	names := slices.Sorted(maps.Keys(offered))
	at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, cmp.Or(c.Ruleset, DefaultRuleset)) })
	if at < 0 {
		return "", nil, fmt.Errorf("ruleset is %q; the game has %s", c.Ruleset, strings.Join(names, ", "))
	}
	base := Ruleset{}.with(offered[names[at]])
	for _, key := range slices.Sorted(maps.Keys(c.Rules)) {
		if _, known := base[key]; !known {
			return "", nil, fmt.Errorf("%q is not a rule; ruleset %s has %q", key, names[at], slices.Sorted(maps.Keys(base)))
		}
		if profile.Rules == session.RulesCompetitive && c.Rules[key] != base[key] {
			return "", nil, fmt.Errorf("profile %s allows no change to rule %q", profile.ID, key)
		}
	}
	return names[at], base.with(c.Rules), nil
}

// DefaultRuleset is the one that runs unless the operator names another.
const DefaultRuleset = "standard"
