// Package keyfile reads and writes key files. A key file holds a PEM block, followed by a line with the key's ID.
// Almost any 32 bytes are a valid Ed25519 key, so without the ID line a damaged key would look like a different key.
package keyfile

import (
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
)

// idLabel starts the line that holds the key's ID.
const idLabel = "Key ID: "

// Encode returns the contents of a key file. The kind is "PUBLIC" or "PRIVATE". Other tools that read PEM ignore the ID
// line.
func Encode(kind string, der []byte, id string) []byte {
	block := pem.EncodeToMemory(&pem.Block{Type: kind + " KEY", Bytes: der})
	return fmt.Appendf(block, "%s%s\n", idLabel, id)
}

// Decode returns the DER bytes of the key in a key file, and the ID that the file states. The ID is empty if the file
// has no ID line.
func Decode(kind, text string) (der []byte, id string, err error) {
	block, rest := pem.Decode([]byte(strings.TrimSpace(text)))
	begin := "-----BEGIN " + kind + " KEY-----"
	switch {
	case block == nil && strings.Contains(text, begin):
		return nil, "", errors.New("the key is damaged or cut short")
	case block == nil || block.Type != kind+" KEY":
		return nil, "", fmt.Errorf("this is not a %s key; one starts with %s", strings.ToLower(kind), begin)
	}
	line, _, _ := strings.Cut(strings.TrimSpace(string(rest)), "\n")
	id, labelled := strings.CutPrefix(line, idLabel)
	if !labelled {
		id = ""
	}
	return block.Bytes, strings.TrimSpace(id), nil
}

// CheckID returns an error if the ID given in a key file differs from the actual ID of the key. A file with no ID
// passes.
func CheckID(given, actual string) error {
	if given != "" && !strings.EqualFold(given, actual) {
		return errors.New("the key is damaged: it does not match the ID on the line after it")
	}
	return nil
}
