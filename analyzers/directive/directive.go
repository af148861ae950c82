package directive

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/netgen-go/netgen/analyzers/internal/model"
	"github.com/netgen-go/netgen/schema"
)

// Analyzer checks directives and tags.
var Analyzer = &analysis.Analyzer{
	Name:             "directive",
	Doc:              "report //net: directives and net tags that the generator would refuse or miss",
	Requires:         []*analysis.Analyzer{model.Analyzer},
	RunDespiteErrors: true,
	Run:              run,
}

func run(pass *analysis.Pass) (any, error) {
	pkg := model.Of(pass)
	for _, problem := range slices.Concat(pkg.Problems, pkg.Warnings) {
		if !problem.Breaking {
			pass.Report(analysis.Diagnostic{
				Pos:            problem.Pos,
				Message:        problem.Message,
				SuggestedFixes: suggestFix(pass, problem),
			})
		}
	}
	for _, file := range pass.Files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				checkComment(pass, file, comment)
			}
		}
	}
	return nil, nil
}

func checkComment(pass *analysis.Pass, file *ast.File, comment *ast.Comment) {
	if model.IsTest(pass, file) && schema.DeclaresStruct(comment) {
		pass.Reportf(comment.Pos(),
			"the generator does not read tests, so this struct gets no code; move it to another file")
	} else if model.IsTest(pass, file) && schema.AffectsLayout(comment) {
		pass.Reportf(comment.Pos(), "the generator does not read tests, so this has no effect; move it to another file")
	}
	if meant := intendedDirective(comment.Text); meant != "" && !schema.IsDirective(comment) {
		name, _, _ := strings.Cut(meant, " ")
		pass.Report(analysis.Diagnostic{
			Pos: comment.Pos(),
			End: comment.End(),
			Message: "this is an ordinary comment, so netgen would ignore what follows and nothing would say so; " +
				"write " + name + ", in lower case with no spaces",
			SuggestedFixes: model.Replace("Write it as a directive", comment.Pos(), comment.End(), meant),
		})
	}
}

// nearMiss matches a comment that looks like a directive. It captures the name and the rest.
var nearMiss = regexp.MustCompile(`^(?://|/\*)[ \t]*\+?(?i:net(?:gen)?)[ \t]*:[ \t]*(\w+)(.*?)\s*(?:\*/)?$`)

// intendedDirective returns the valid directive that a comment would be if its spacing and letter case
// were fixed, or "" if there is none. Prose such as "net: channel closed" gives "", because its words
// are not valid arguments.
func intendedDirective(comment string) string {
	match := nearMiss.FindStringSubmatch(comment)
	if match == nil {
		return ""
	}
	if meant := "//net:" + strings.ToLower(match[1]) + match[2]; schema.IsValidDirective(meant) {
		return meant
	}
	return ""
}

// suggestFix returns a fix for a misspelt word in the directive or the tag that a problem points to.
func suggestFix(pass *analysis.Pass, problem schema.Problem) []analysis.SuggestedFix {
	file := model.FileOf(pass, problem.Pos)
	if file == nil {
		return nil
	}
	pos, text := directiveOrTagAt(file, problem.Pos)
	if meant := intendedDirective(text); meant != "" && !strings.HasPrefix(text, strings.Fields(meant)[0]) {
		return model.Replace("Write it as a directive", pos, pos+token.Pos(len(text)), meant)
	}
	start := strings.Index(text, "net:")
	if problem.Typo.Wrong == "" || start < 0 {
		return nil
	}
	start += len("net:")
	wholeWord := regexp.MustCompile(`(?:^|[\s",=])(` + regexp.QuoteMeta(problem.Typo.Wrong) + `)(?:$|[\s",=\\])`)
	word := wholeWord.FindStringSubmatchIndex(text[start:])
	if word == nil {
		return nil
	}
	wordStart := pos + token.Pos(start+word[2])
	wordEnd := pos + token.Pos(start+word[3])
	return model.Replace("Write "+problem.Typo.Right, wordStart, wordEnd, problem.Typo.Right)
}

// directiveOrTagAt returns the comment that starts at pos, or else the tag of the field that contains pos.
func directiveOrTagAt(file *ast.File, pos token.Pos) (start token.Pos, text string) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() == pos {
				return pos, comment.Text
			}
		}
	}
	for node := range ast.Preorder(file) {
		// If fields are nested, the innermost field is the last to match, so its tag is the one that is returned.
		if field, ok := node.(*ast.Field); ok && field.Tag != nil && field.Pos() <= pos && pos < field.End() {
			start = field.Tag.Pos()
			text = field.Tag.Value
		}
	}
	return start, text
}
