package main

import (
	"regexp"
	"strconv"
	"strings"
)

// removedMarker replaces each secret that is removed from a support bundle.
const removedMarker = "[removed]"

// These patterns match secrets that can be recognised by their form.
const (
	// privateKeyPattern matches a private key in PEM. If the END line is missing, it matches to the end of the text.
	privateKeyPattern = `(?s:-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*-----|$))`
	// signedDocumentPattern matches a JSON Web Token, such as a licence or a ticket.
	signedDocumentPattern = `eyJ[\w-]+\.[\w-]+\.[\w-]*`
	// bareKeyPattern matches the base64 line of an Ed25519 private key whose BEGIN line has been cut off.
	bareKeyPattern = `MC4CAQAwBQYDK2Vw\S*`
)

// These patterns match secrets that can be recognised by the label before them.
const (
	// secretFlagPattern matches a command-line flag whose value is a secret, such as "--password ".
	secretFlagPattern = `--(?:password|secret|credential) +`
	// secretKeyPattern matches a key in a log line or in JSON whose value is a secret, such as "password=".
	secretKeyPattern = `(?:password|secret|credential|ticket)\\?"?\s*[=:]\s*`
	// valuePattern matches the value after a label: a quoted string, or else everything up to the next space.
	valuePattern = `"(?:[^"\\\n]|\\.)*"|\S+`
)

// newRedactor returns a function that removes secrets from a text. The function removes the server's password, private
// keys, signed documents, and any value that is labelled as a secret.
func newRedactor(password string) func(string) string {
	byForm := regexp.MustCompile(privateKeyPattern + `|` + signedDocumentPattern + `|` + bareKeyPattern)
	byLabel := regexp.MustCompile(`(?i)(` + secretFlagPattern + `|` + secretKeyPattern + `)(` + valuePattern + `)`)
	return func(text string) string {
		if password != "" {
			// A log may hold the password with Go's escapes, so that spelling is removed too.
			quoted := strconv.Quote(password)
			escaped := quoted[1 : len(quoted)-1]
			text = strings.NewReplacer(password, removedMarker, escaped, removedMarker).Replace(text)
		}
		text = byForm.ReplaceAllString(text, removedMarker)
		return byLabel.ReplaceAllString(text, "$1"+removedMarker)
	}
}
