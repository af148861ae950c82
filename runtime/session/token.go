package session

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

const (
	// tokenPrefix starts the text of every token. The rest is the base64 of the token's JSON and the JSON's CRC-32.
	tokenPrefix = "netgen1-"
	// maxTokenBytes limits the length of a token's text after the prefix.
	maxTokenBytes = 64 << 10
	// tokenWrappers holds the characters that chat programs and editors put around pasted text: a byte order mark,
	// quotes and angle brackets.
	tokenWrappers = "\ufeff\"'`<>“”‘’"
)

// Token is an invitation: it says where a session is, and what a game needs in order to join. A token holds no secret,
// and gives no right to join.
type Token struct {
	// Address is where the host listens, in the form that [Network.Dial] takes.
	Address string
	// Name is the session's name.
	Name string `json:",omitzero"`
	// Profile is the ID of the session's profile.
	Profile string
	// ExactBuild is true if guests must have the same build as the host.
	ExactBuild bool `json:",omitzero"`
	// Manifest describes the host's copy of the game.
	Manifest Manifest
	// Packages identifies the version of each package in the host's protocol.
	Packages []protocol.Package
	// Oldest holds, for each package, the oldest version that the host accepts from a guest. It is copied from the
	// host's server config.
	Oldest map[string]protocol.Version `json:",omitzero"`
	// Stamp is an alternative name for the host's build. It is set only when Manifest.Build is a hash of source code. A
	// machine without the source cannot compute that hash, so there [ReadManifest] gives the same executable this name
	// instead.
	Stamp string `json:",omitzero"`
}

// String returns the token as a single word that players can copy and paste.
func (t Token) String() string {
	text, _ := json.Marshal(t) // Strings, integers and booleans always marshal.
	withChecksum := binary.BigEndian.AppendUint32(text, crc32.ChecksumIEEE(text))
	return tokenPrefix + base64.RawURLEncoding.EncodeToString(withChecksum)
}

// ParseToken reads the text that [Token.String] returned. It ignores quotes around the text, and white space and line
// breaks inside the text. Any error is a [*protocol.Refusal] with the code [InvalidToken].
func ParseToken(text string) (t Token, err error) {
	text = strings.Join(strings.Fields(text), "")
	text = strings.Trim(text, tokenWrappers)
	body, hasPrefix := strings.CutPrefix(text, tokenPrefix)
	if !hasPrefix || len(body) > maxTokenBytes {
		return Token{}, refuse(InvalidToken, "this is not an invitation; one starts with %s", tokenPrefix)
	}

	t, ok := decodeTokenBody(body)
	if !ok {
		return Token{}, refuse(InvalidToken, "this invitation is cut short or mistyped; copy all of it again")
	}
	t.makePrintable()
	if refusal := t.checkComplete(); refusal != nil {
		return Token{}, refusal
	}
	return t, nil
}

// decodeTokenBody decodes the text that follows tokenPrefix, and reports whether that text was intact.
func decodeTokenBody(body string) (t Token, ok bool) {
	data, err := base64.RawURLEncoding.DecodeString(body)
	if err != nil || len(data) < crc32.Size {
		return Token{}, false
	}
	text := data[:len(data)-crc32.Size]
	checksum := binary.BigEndian.Uint32(data[len(text):])
	if checksum != crc32.ChecksumIEEE(text) {
		return Token{}, false
	}
	err = json.Unmarshal(text, &t)
	return t, err == nil
}

// makePrintable replaces unprintable characters in the fields that a game may show, since anyone can write a token.
func (t *Token) makePrintable() {
	for _, field := range []*string{&t.Address, &t.Name, &t.Profile, &t.Manifest.Product, &t.Manifest.Build, &t.Stamp} {
		*field = message.Printable(*field)
	}
	for i := range t.Packages {
		t.Packages[i].Name = message.Printable(t.Packages[i].Name)
	}
}

// checkComplete refuses a token that lacks a required field.
func (t Token) checkComplete() *protocol.Refusal {
	lacksHashes := func(pkg protocol.Package) bool { return len(pkg.Hashes) == 0 }
	var missing string
	switch {
	case t.Address == "":
		missing = "address"
	case t.Profile == "":
		missing = "profile"
	case len(t.Packages) == 0 || slices.ContainsFunc(t.Packages, lacksHashes):
		missing = "protocol"
	default:
		return nil
	}
	return refuse(InvalidToken, "this invitation has no %s; ask for another", missing)
}
