package schema

import (
	"errors"
	"fmt"
	"go/types"
	"maps"
	"math/big"
	"reflect"
	"regexp"
	"strings"
)

// key is one key of one field's tag.
type key struct {
	spec   KeySpec
	value  string
	number *big.Rat // for a key that takes a value
	field  *types.Var
	used   bool
}

func (k *key) String() string {
	if k.value == "" {
		return k.spec.Name
	}
	return k.spec.Name + "=" + k.value
}

// tags is the keys in force at a place, by name.
type tags map[string]*key

// take returns a key, or nil, and notes that it reached a leaf.
func (t tags) take(name string) *key {
	k := t[name]
	if k != nil {
		k.used = true
	}
	return k
}

func (t tags) with(nearer []*key) tags {
	merged := tags{}
	maps.Copy(merged, t)
	for _, k := range nearer {
		merged[k.spec.Name] = k
	}
	return merged
}

func (t tags) without(names ...string) tags {
	rest := maps.Clone(t)
	for _, name := range names {
		delete(rest, name)
	}
	return rest
}

var (
	// The short exponent keeps exact arithmetic on the number cheap.
	decimal     = regexp.MustCompile(`^[-+]?(\d{1,60}\.?\d{0,60}|\.\d{1,60})([eE][-+]?\d{1,3})?$`)
	quotedValue = regexp.MustCompile(`"(\\.|[^"\\])*"`)
	netKey      = regexp.MustCompile(`(?i)(^|[\s,;])net\s*[:=]`)
)

// parseTag parses the net key of a struct tag.
func parseTag(structTag string) (keys []*key, errs []error) {
	text, found := reflect.StructTag(structTag).Lookup("net")
	switch count := len(netKey.FindAllString(quotedValue.ReplaceAllString(structTag, " "), -1)); {
	case !found && count > 0:
		return nil, []error{errors.New("the tag is malformed; write `net:\"key,key=value\"`, in lower case with no space round the colon")}
	case count > 1:
		return nil, []error{errors.New("the field has two net tags; join their keys with commas")}
	}
	specs, seen := Tags(), map[string]bool{}
	for item := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		k, err := parseKey(specs, item)
		if err == nil && seen[k.spec.Name] {
			err = fmt.Errorf("%s is given twice", k.spec.Name)
		}
		if err != nil {
			errs = append(errs, err)
			continue
		}
		seen[k.spec.Name] = true
		keys = append(keys, k)
	}
	if seen["-"] && len(keys) > 1 {
		errs = append(errs, errors.New(`"-" keeps the field local, so its other keys have no effect; remove them or it`))
	}
	return keys, errs
}

func parseKey(specs []KeySpec, item string) (*key, error) {
	spec, value, err := checkKey(specs, item, "tag key")
	if err != nil {
		if decimal.MatchString(strings.TrimSpace(item)) {
			return nil, fmt.Errorf("%q is not a key; a comma separates keys, so write decimals with a point", item)
		}
		return nil, err
	}
	k := &key{spec: spec, value: value}
	if value == "" {
		return k, nil
	}
	if !decimal.MatchString(value) {
		return nil, fmt.Errorf("%s is not a decimal number; separate keys with commas", k)
	}
	k.number, _ = new(big.Rat).SetString(value)
	switch spec.Name {
	case "step", "angle":
		if size := toFloat(k.number); size < 1e-30 || size > 1e30 {
			err = fmt.Errorf("%s must be positive, from 1e-30 to 1e30", k)
		}
	case "bits":
		err = k.wholeWithin(minQuatBits, maxQuatBits)
	case "len":
		err = k.wholeWithin(1, maxLen)
	}
	return k, err
}

func (k *key) wholeWithin(lo, hi int) error {
	if v := toFloat(k.number); !k.number.IsInt() || v < float64(lo) || v > float64(hi) {
		return fmt.Errorf("%s must be a whole number from %d to %d", k, lo, hi)
	}
	return nil
}

// intOr returns the value of a key that takes a small whole number.
func (k *key) intOr(fallback int) int {
	if k == nil {
		return fallback
	}
	return int(k.number.Num().Int64())
}

func toFloat(r *big.Rat) float64 {
	f, _ := r.Float64()
	return f
}
