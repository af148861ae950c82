package schema

import (
	"errors"
	"fmt"
	"go/ast"
	"slices"
	"strings"
	"unicode"
)

const directivePrefix = "//net:"

// directive is one parsed //net: comment.
type directive struct {
	spec    DirectiveSpec
	args    map[string]string
	text    string
	comment *ast.Comment
}

func (d *directive) has(arg string) bool {
	_, ok := d.args[arg]
	return ok
}

// choice returns the position of an argument's value among its choices.
func (d *directive) choice(arg string) int {
	at := slices.IndexFunc(d.spec.Args, func(k KeySpec) bool { return k.Name == arg })
	return max(slices.Index(d.spec.Args[at].Choices, d.args[arg]), 0)
}

// parseDirective parses a comment that starts with //net:. It returns nil if the
// name is unknown, and otherwise the arguments that were right.
func parseDirective(comment string) (*directive, []error) {
	name, rest := strings.TrimPrefix(comment, directivePrefix), ""
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, rest = name[:end], strings.TrimSpace(name[end:])
	}
	specs := Directives()
	at := slices.IndexFunc(specs, func(d DirectiveSpec) bool { return d.Name == name })
	if at < 0 {
		if name == "" {
			return nil, []error{errors.New("a directive's name follows //net: with no space")}
		}
		return nil, []error{unknown(fmt.Sprintf("directive %q", directivePrefix+name), name, directiveNames())}
	}
	d := &directive{spec: specs[at], args: map[string]string{}}
	if d.spec.Text != "" {
		if d.text = rest; rest == "" {
			return d, []error{fmt.Errorf("%s%s needs a %s", directivePrefix, name, strings.ToLower(d.spec.Text))}
		}
		return d, nil
	}
	rest, _, _ = strings.Cut(rest, "//")
	var errs []error
	for item := range strings.FieldsSeq(rest) {
		spec, value, err := checkKey(d.spec.Args, item, "argument")
		if err == nil && d.has(spec.Name) {
			err = fmt.Errorf("%s is given twice", spec.Name)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s%s: %w", directivePrefix, name, err))
			continue
		}
		d.args[spec.Name] = value
	}
	return d, errs
}

func directiveNames() []string {
	var names []string
	for _, d := range Directives() {
		names = append(names, d.Name)
	}
	return names
}

// IsDirective reports whether a comment is meant for netgen.
func IsDirective(c *ast.Comment) bool { return strings.HasPrefix(c.Text, directivePrefix) }

// IsValidDirective reports whether the text of a comment is a directive with valid arguments.
func IsValidDirective(text string) bool {
	d, errs := parseDirective(text)
	return d != nil && len(errs) == 0
}

// DeclaresStruct reports whether a comment is one of the directives that go on a struct.
func DeclaresStruct(c *ast.Comment) bool {
	if !IsDirective(c) {
		return false
	}
	d, _ := parseDirective(c.Text)
	return d != nil && d.spec.Target == OnStruct
}
