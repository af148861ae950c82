package directive

import (
	"go/ast"
	"go/token"
	"regexp"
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
	for _, problem := range model.Of(pass).Problems {
		if !problem.Breaking {
			pass.Report(analysis.Diagnostic{Pos: problem.Pos, Message: problem.Message, SuggestedFixes: fix(pass, problem)})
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
		pass.Reportf(comment.Pos(), "the generator does not read tests, so this struct gets no code; move it to another file")
	}
	if meant := meaning(comment.Text); meant != "" && !schema.IsDirective(comment) {
		name, _, _ := strings.Cut(meant, " ")
		pass.Report(analysis.Diagnostic{
			Pos: comment.Pos(), End: comment.End(),
			Message:        "this is an ordinary comment, so netgen would ignore what follows and nothing would say so; write " + name + ", in lower case with no spaces",
			SuggestedFixes: model.Replace("Write it as a directive", comment.Pos(), comment.End(), meant),
		})
	}
}

var nearMiss = regexp.MustCompile(`^(?://|/\*)[ \t]*\+?(?i:net(?:gen)?)[ \t]*:[ \t]*(\w+)(.*?)\s*(?:\*/)?$`)

// meaning returns the directive that a comment is but for its spacing and letter
// case, if there is one. Prose such as "net: channel closed" has no valid arguments.
func meaning(comment string) string {
	match := nearMiss.FindStringSubmatch(comment)
	if match == nil {
		return ""
	}
	if meant := "//net:" + strings.ToLower(match[1]) + match[2]; schema.IsValidDirective(meant) {
		return meant
	}
	return ""
}

// fix mends a misspelt word, in the directive or the tag that a problem is at.
func fix(pass *analysis.Pass, problem schema.Problem) []analysis.SuggestedFix {
	file := model.FileOf(pass, problem.Pos)
	if file == nil {
		return nil
	}
	pos, text := spelling(file, problem.Pos)
	if meant := meaning(text); meant != "" && !strings.HasPrefix(text, strings.Fields(meant)[0]) {
		return model.Replace("Write it as a directive", pos, pos+token.Pos(len(text)), meant)
	}
	start := strings.Index(text, "net:")
	if problem.Typo.Wrong == "" || start < 0 {
		return nil
	}
	start += len("net:")
	word := regexp.MustCompile(`(?:^|[\s",=])(` + regexp.QuoteMeta(problem.Typo.Wrong) + `)(?:$|[\s",=\\])`).FindStringSubmatchIndex(text[start:])
	if word == nil {
		return nil
	}
	return model.Replace("Write "+problem.Typo.Right, pos+token.Pos(start+word[2]), pos+token.Pos(start+word[3]), problem.Typo.Right)
}

// spelling returns the comment that starts at pos, or the tag of the field that is there.
func spelling(file *ast.File, pos token.Pos) (start token.Pos, text string) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() == pos {
				return pos, comment.Text
			}
		}
	}
	for node := range ast.Preorder(file) {
		// The last match is the innermost.
		if field, ok := node.(*ast.Field); ok && field.Tag != nil && field.Pos() <= pos && pos < field.End() {
			start, text = field.Tag.Pos(), field.Tag.Value
		}
	}
	return start, text
}
