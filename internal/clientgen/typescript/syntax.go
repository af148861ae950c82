package typescript

import (
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// This file has the pieces of TypeScript syntax that the other files put together.

// pure tells a bundler that it may drop the call that follows, if the result is not used.
const pure = "/* @__PURE__ */ "

// maxListWidth is the most characters in a list that stays on one line. It leaves room for what comes before the list.
const maxListWidth = 80

// list joins items with commas, on one line if they fit and otherwise on a line each.
func list(open string, items []string, end string) string {
	line := strings.Join(items, ", ")
	if len(line) > maxListWidth || strings.Contains(line, "\n") {
		return open + "\n" + indent(strings.Join(items, ",\n")) + ",\n" + end
	}
	if open == "{" && line != "" {
		line = " " + line + " "
	}
	return open + line + end
}

func object(properties ...string) string { return list("{", properties, "}") }

func array(elements ...string) string { return list("[", elements, "]") }

// call returns a call. Its arguments stay on one line, though an argument may have line breaks of its own.
func call(function string, args ...string) string {
	return function + "(" + strings.Join(args, ", ") + ")"
}

// thunk returns a function with no parameters that returns an expression.
func thunk(expression string) string { return arrow("", expression) }

func arrow(parameters, expression string) string {
	if strings.HasPrefix(expression, "{") {
		expression = "(" + expression + ")"
	}
	return "(" + parameters + ") => " + expression
}

// block returns lines between braces.
func block(lines []string) string {
	if len(lines) == 0 {
		return "{}"
	}
	return "{\n" + indent(strings.Join(lines, "\n")) + "\n}"
}

func indent(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }

func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always has a JSON form.
	return string(quoted)
}

func float(x float64) string {
	text, _ := json.Marshal(x) // A layout has only finite numbers.
	return string(text)
}

func integer[T int | int64](n T) string { return strconv.FormatInt(int64(n), 10) }

// fitsNumber reports whether a JavaScript number holds an integer exactly, given the integer in decimal.
func fitsNumber(decimal string) bool {
	const significandBits = 53
	n, isInteger := new(big.Int).SetString(decimal, 10)
	return isInteger && n.BitLen() <= significandBits
}

// documented puts a Go comment above a declaration.
func documented(comment, declaration string) string {
	if comment == "" {
		return declaration
	}
	// The comment must neither end its block nor give the type checker an order.
	comment = strings.NewReplacer("*/", `*\/`, "@ts-", `\@ts-`).Replace(comment)
	if !strings.Contains(comment, "\n") {
		return "/** " + comment + " */\n" + declaration
	}
	lines := []string{"/**"}
	for line := range strings.SplitSeq(comment, "\n") {
		lines = append(lines, strings.TrimRight(" * "+line, " "))
	}
	return strings.Join(append(lines, " */", declaration), "\n")
}

// reservedWords lists what cannot name both a type and a constant of a module, apart from Go's own keywords.
const reservedWords = `abstract any arguments as asserts await bigint boolean catch class debugger delete do enum eval
	export extends false finally function globalThis implements in infer instanceof intrinsic is keyof let never new
	null number object private protected public readonly static string super symbol this throw true try typeof undefined
	unique unknown void while with yield`

// escape adds an underscore to a name that TypeScript reserves.
func escape(name string) string {
	if slices.Contains(strings.Fields(reservedWords), name) {
		return name + "_"
	}
	return name
}
