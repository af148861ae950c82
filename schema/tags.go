package schema

import (
	"errors"
	"fmt"
	"go/types"
	"maps"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// tagKey is one key of a field's net tag, such as step=0.01.
type tagKey struct {
	spec KeySpec
	// value is the text after the equals sign, or "" for a flag.
	value string
	// number is value as an exact number, or nil for a flag.
	number *big.Rat
	// field is the field whose tag has the key.
	field *types.Var
	// used is true once the key has been applied to some value. A key that is never used is a mistake.
	used bool
}

// keepsLocal reports whether a tag has the key "-", which means that the field is never sent.
func keepsLocal(keys []*tagKey) bool {
	return slices.ContainsFunc(keys, func(k *tagKey) bool { return k.spec.Name == "-" })
}

func (k *tagKey) String() string {
	if k.value == "" {
		return k.spec.Name
	}
	return k.spec.Name + "=" + k.value
}

// tags holds the keys that apply at a site, by name. It includes the keys of the enclosing fields.
type tags map[string]*tagKey

// take returns the named key and marks it as used. It returns nil if there is no such key.
func (t tags) take(name string) *tagKey {
	k := t[name]
	if k != nil {
		k.used = true
	}
	return k
}

// with returns a copy of t with the keys of an inner field added. An inner key replaces an outer key of the same name.
func (t tags) with(nearer []*tagKey) tags {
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
	// decimal limits the digits and the exponent, so that exact arithmetic on the number stays cheap.
	decimal     = regexp.MustCompile(`^[-+]?(\d{1,60}\.?\d{0,60}|\.\d{1,60})([eE][-+]?\d{1,3})?$`)
	quotedValue = regexp.MustCompile(`"(\\.|[^"\\])*"`)
	netKey      = regexp.MustCompile(`(?i)(^|[\s,;])net\s*[:=]`)
)

// parseTag parses the net key of a struct tag.
func parseTag(structTag string) (keys []*tagKey, errs []error) {
	text, found := reflect.StructTag(structTag).Lookup("net")
	// reflect.StructTag.Lookup ignores a malformed or repeated net tag. To detect such a tag, count everything
	// that looks like a net tag.
	count := len(netKey.FindAllString(quotedValue.ReplaceAllString(structTag, " "), -1))
	switch {
	case !found && count > 0:
		const advice = "write `net:\"key,key=value\"`, in lower case with no space round the colon"
		return nil, []error{errors.New("the tag is malformed; " + advice)}
	case count > 1:
		return nil, []error{errors.New("the field has two net tags; join their keys with commas")}
	}
	specs := Tags()
	seen := map[string]bool{}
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
		errs = append(errs,
			errors.New(`"-" keeps the field local, so its other keys have no effect; remove them or it`))
	}
	return keys, errs
}

func parseKey(specs []KeySpec, item string) (*tagKey, error) {
	spec, value, err := checkKey(specs, item, "tag key")
	if err != nil {
		if decimal.MatchString(strings.TrimSpace(item)) {
			return nil, fmt.Errorf("%q is not a key; a comma separates keys, so write decimals with a point", item)
		}
		return nil, err
	}
	k := &tagKey{spec: spec, value: value}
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

func (k *tagKey) wholeWithin(lo, hi int) error {
	if v := toFloat(k.number); !k.number.IsInt() || v < float64(lo) || v > float64(hi) {
		return fmt.Errorf("%s must be a whole number from %d to %d", k, lo, hi)
	}
	return nil
}

// intOr returns the value of a key that takes a small whole number, or fallback if k is nil.
func (k *tagKey) intOr(fallback int) int {
	if k == nil {
		return fallback
	}
	return int(k.number.Num().Int64())
}

func toFloat(r *big.Rat) float64 {
	f, _ := r.Float64()
	return f
}
