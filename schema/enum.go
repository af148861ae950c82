package schema

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/netgen-go/netgen/internal/layout"
)

// enumNode lays out t as an enum. It returns nil if t has no declared constants.
func (w *walker) enumNode(t types.Type, at site) *layout.Node {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok {
		return nil
	}
	declared := w.constantsOf(named)
	if len(declared) == 0 {
		return nil
	}
	at.tags.take("enum")
	for _, c := range declared {
		if c.Val().Kind() == constant.Unknown {
			return w.refuse(at, "constant %s: %s", c.Name(), w.whyInvalid(c.Pos()))
		}
	}
	// A constant is sent as its index. The zero constant is sorted first, so that index 0 stands for the zero value.
	slices.SortStableFunc(declared, func(a, b *types.Const) int {
		switch {
		case constant.Compare(a.Val(), token.EQL, b.Val()):
			return 0
		case isZero(a.Val()) || !isZero(b.Val()) && constant.Compare(a.Val(), token.LSS, b.Val()):
			return -1
		default:
			return 1
		}
	})
	n := &layout.Node{Kind: layout.Enum}
	n.Source.ConstantDocs = map[string]string{}
	for _, c := range declared {
		n.Source.ConstantDocs[c.Name()] = w.docOf(c)
		n.Constants = append(n.Constants, layout.Constant{Name: c.Name(), Value: c.Val().ExactString()})
	}
	n.Constants = slices.CompactFunc(n.Constants, func(a, b layout.Constant) bool { return a.Value == b.Value })
	n.Span = uint64(len(n.Constants) - 1)
	return n
}

// constantsOf returns the constants of type t that are declared in t's package or in the package being
// checked. It leaves out another package's unexported constants. go vet cannot see those, so it would
// disagree with the generator.
func (w *walker) constantsOf(t *types.Named) []*types.Const {
	var found []*types.Const
	for _, pkg := range slices.Compact([]*types.Package{t.Obj().Pkg(), w.Types}) {
		for _, name := range pkg.Scope().Names() {
			c, ok := pkg.Scope().Lookup(name).(*types.Const)
			if !ok || !types.Identical(c.Type(), t) {
				continue
			}
			usable := c.Exported()
			if pkg == w.Types {
				usable = !w.inTestFile(c.Pos())
			}
			if usable {
				found = append(found, c)
			}
		}
	}
	return found
}

func isZero(v constant.Value) bool { return v.ExactString() == "0" || v.ExactString() == `""` }

// checkTextConstants reports each constant of a string enum that cannot be written in a command's pipe-delimited text.
func (w *walker) checkTextConstants(n *layout.Node, at site) {
	for _, c := range n.Constants {
		word, _ := strconv.Unquote(c.Value)
		if strings.ContainsAny(word, "|\r\n") || strings.TrimSpace(word) != word {
			w.refuse(at,
				"constant %s has a pipe, a line break or an outer space, which a command's text form cannot carry",
				c.Name)
		}
	}
}
