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
	spec DirectiveSpec
	// args maps the name of each valid argument to its value, which is "" for a flag.
	args map[string]string
	// text is the free text of a directive that takes a reason or a list of names.
	text    string
	comment *ast.Comment
}

func (d *directive) has(arg string) bool {
	_, ok := d.args[arg]
	return ok
}

// choice returns the position of an argument's value in the argument's [KeySpec.Choices]. If the directive lacks
// the argument, choice returns 0, which is the default.
func (d *directive) choice(arg string) int {
	at := slices.IndexFunc(d.spec.Args, func(k KeySpec) bool { return k.Name == arg })
	return max(slices.Index(d.spec.Args[at].Choices, d.args[arg]), 0)
}

// parseDirective parses a comment that starts with //net:. The directive is nil if its name is unknown. Otherwise
// the directive holds the valid arguments, and each invalid argument gives an error.
func parseDirective(comment string) (*directive, []error) {
	name := strings.TrimPrefix(comment, directivePrefix)
	rest := ""
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		rest = strings.TrimSpace(name[end:])
		name = name[:end]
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
	if d.spec.Name == "allow" {
		return d, d.parseAllow(rest)
	}
	if d.spec.Name == "union" {
		d.text = rest // the names can be checked only against the package
		return d, nil
	}
	if d.spec.Text != "" {
		d.text = rest
		if rest == "" {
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

// parseAllow parses what follows //net:allow, which is an analyzer's name and a reason. It stores the
// reason in d.text.
func (d *directive) parseAllow(rest string) []error {
	const usage = directivePrefix + "allow predicted REASON"
	words := strings.Fields(rest)
	switch {
	case len(words) == 0 || strings.HasPrefix(words[0], "//"):
		return []error{errors.New("this needs an analyzer and a reason: write " + usage)}
	case words[0] == "layering":
		return []error{errors.New("an import is excused from layering by //net:debt and a reason")}
	case words[0] != "predicted":
		err := unknown(fmt.Sprintf("analyzer %q", words[0]), words[0], []string{"predicted"})
		return []error{fmt.Errorf("%sallow: %w", directivePrefix, err)}
	case len(words) == 1 || strings.HasPrefix(words[1], "//"):
		const problem = "this needs a reason, so that a reader knows why the finding is harmless"
		return []error{errors.New(problem + ": write " + usage)}
	}
	d.text = strings.Join(words[1:], " ")
	return nil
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
func DeclaresStruct(c *ast.Comment) bool { return specOf(c).Target == OnStruct }

// AffectsLayout reports whether a comment is a directive that the generator reads. In a test, such a directive is
// ignored.
func AffectsLayout(c *ast.Comment) bool {
	spec := specOf(c)
	return spec.Target == OnStruct || spec.Name == "union" || spec.Name == "convert"
}

// specOf returns the description of a comment's directive, or the zero DirectiveSpec if the comment is no directive.
func specOf(c *ast.Comment) DirectiveSpec {
	if !IsDirective(c) {
		return DirectiveSpec{}
	}
	if d, _ := parseDirective(c.Text); d != nil {
		return d.spec
	}
	return DirectiveSpec{}
}
