package dedicated

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/netgen-go/netgen/internal/textfile"
)

const (
	// backslashAdvice explains the usual mistake with a Windows path in a TOML file.
	backslashAdvice = "in double quotes a backslash starts an escape, " +
		"so use single quotes or write each backslash twice"
	// pastedCharacters holds the no-break space and the curly quotes, which look like TOML syntax and are not.
	pastedCharacters = "\u00a0“”‘’"
	// pasteAdvice explains a line that contains any of pastedCharacters.
	pasteAdvice = "text from a web page can have no-break spaces or curly quotes, so type that line again"

	// passwordLinePattern matches a line that tries to set the password, even with bad syntax, and captures the value.
	passwordLinePattern = `(?i)^[\s\x{a0}"']*password\b[\s\x{a0}"']*[=:]?[\s\x{a0}]*(.*)`
	// escapeErrorPattern matches the TOML decoder's messages about an invalid escape sequence.
	escapeErrorPattern = `(?i)escape|hexadecimal`
)

// readConfig reads a TOML file. A relative path in the file is resolved against the file's own folder.
func readConfig(path string) (Config, error) {
	c, err := textfile.Parse(path, parseConfig)
	for _, name := range c.pathFields() {
		if *name != "" && !filepath.IsAbs(*name) {
			*name = filepath.Join(filepath.Dir(path), *name)
		}
	}
	return c, err
}

// parseConfig decodes the text of a TOML file, and refuses any setting that is unknown or is set twice.
func parseConfig(text string) (c Config, err error) {
	metadata, err := toml.Decode(text, &c)
	if err != nil {
		return c, explainTOMLError(err, text)
	}
	if unknown := metadata.Undecoded(); len(unknown) > 0 {
		const advice = "--help lists them, with _ in place of - and with no net- at the start"
		return c, fmt.Errorf("%q is not a setting; %s", unknown[0].String(), advice)
	}

	seen := map[string]bool{}
	for _, key := range metadata.Keys() {
		name := strings.ToLower(key.String())
		if seen[name] {
			return c, fmt.Errorf("%q is set twice, in different letter case", key.String())
		}
		seen[name] = true
	}
	if seen["rules.password"] {
		return c, errors.New("the password is below [rules], where it would be a rule; move it above that line")
	}
	return c, nil
}

// explainTOMLError adds advice to an error from the TOML decoder. An error about the password is replaced entirely,
// because the decoder's message could quote the password.
func explainTOMLError(err error, text string) error {
	mistake, located := errors.AsType[toml.ParseError](err)
	line := ""
	if located {
		line = lineAt(text, mistake.Position.Line)
	}
	passwordMatch := regexp.MustCompile(passwordLinePattern).FindStringSubmatch(line)
	badEscape := strings.Contains(line, `\`) && regexp.MustCompile(escapeErrorPattern).MatchString(mistake.Message)

	switch {
	case passwordMatch != nil:
		problem := describePasswordMistake(mistake, line, passwordMatch[1], badEscape)
		return fmt.Errorf("line %d: %s", mistake.Position.Line, problem)
	case strings.EqualFold(mistake.LastKey, "password"):
		const problem = "the password, which starts on an earlier line, has a bad escape or no closing quotes"
		return fmt.Errorf("line %d: %s", mistake.Position.Line, problem)
	case strings.Contains(strings.ToLower(err.Error()), `(last key "password")`):
		// This error is safe to show, because it names the type of the value and not the value.
		return fmt.Errorf("the password must be in quotes: %w", err)
	case badEscape:
		return fmt.Errorf("%w; %s", err, backslashAdvice)
	case strings.ContainsAny(line, pastedCharacters):
		return fmt.Errorf("%w; %s", err, pasteAdvice)
	default:
		return err
	}
}

// lineAt returns the line with the given number, counted from 1, or an empty string if there is no such line.
func lineAt(text string, number int) string {
	lines := strings.Split(text, "\n")
	if number < 1 || number > len(lines) {
		return ""
	}
	return lines[number-1]
}

// describePasswordMistake says what is wrong with the line that sets the password, without quoting any part of the
// line. The value argument is the part of the line that follows the key and the equals sign.
func describePasswordMistake(mistake toml.ParseError, line, value string, badEscape bool) string {
	switch {
	case strings.Contains(mistake.Message, "already been defined"):
		return "the password is set twice"
	case badEscape:
		return "the password has a bad escape; " + backslashAdvice
	case strings.Contains(mistake.Message, "UTF-8"):
		return "the password is not in UTF-8; save the file as UTF-8"
	case strings.Contains(mistake.Message, "control character"):
		return "the password has a control character"
	case strings.ContainsAny(line, pastedCharacters):
		return "the password cannot be read; " + pasteAdvice
	case !strings.Contains(strings.TrimSuffix(line, value), "="):
		return "there must be = after password"
	case !strings.HasPrefix(value, `"`) && !strings.HasPrefix(value, "'"):
		return "the password must be in quotes"
	case strings.Count(value, value[:1])-strings.Count(value, `\"`) < 2:
		return "the password has no closing quote"
	default:
		return "the password has more after its closing quote; if it has a quote in it, put it in the other kind"
	}
}
