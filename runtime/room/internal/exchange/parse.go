package exchange

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// docs/limits.md lists these limits.
const (
	// MaxRequest is the most bytes in a request.
	MaxRequest = 64 << 10
	// MaxReply is the most bytes in a reply. It fits a full page in which JSON must escape every character.
	MaxReply = 1 << 20
	// MaxPage is the most rooms in a page, and the default.
	MaxPage = 100
	// MaxAddress is the most bytes in a server's address.
	MaxAddress = 400
	// MaxOthers is the most addresses in [Reply.Others].
	MaxOthers = 3

	maxMetadataEntries = 32
	maxMetadataBytes   = 1024
	maxCredential      = 4096
	maxRating          = 1e9
	// minSecret is the fewest characters in a ticket or a party's secret, so that neither can be guessed.
	minSecret = 16
	// maxWord is the most bytes in a ticket, a party's secret, a code, an ID, a proof or a page's cursor.
	maxWord = 64
)

// Append appends a request or a reply to a stream's bytes, as one message.
func Append[M Request | Reply](stream []byte, m M) []byte {
	text, _ := json.Marshal(m) // Only a number that is not finite could fail, and Check refuses such a rating.
	return message.AppendMessage(stream, text)
}

// ParseRequest reads and checks a request. Any error is a [*protocol.Refusal].
func ParseRequest(data []byte) (Request, error) {
	var r Request
	if bytes.HasPrefix(data, []byte("netgen")) {
		return r, refuse(protocol.Malformed, "this server has rooms, so join it with room.Join, joinRoom or RoomClient")
	}
	if err := json.Unmarshal(data, &r); err != nil || r.Version == 0 {
		return r, refuse(protocol.Malformed, "this is not a request for a room")
	}
	if r.Version != Version {
		const format = "the client asks for rooms in version %d, and the server knows version %d"
		return r, refuse(protocol.WireMismatch, format, r.Version, Version)
	}
	err := r.Check()
	return r, err
}

// Check returns a [*protocol.Refusal] if the request is incomplete or over a limit. It also replaces the control
// characters in the texts that others will see.
func (r *Request) Check() (err error) {
	r.Player = strings.TrimSpace(message.Printable(r.Player))
	r.Name = strings.TrimSpace(message.Printable(r.Name))
	r.Metadata, err = CleanMetadata(r.Metadata)
	if err != nil {
		return err
	}
	if err := r.checkSizes(); err != nil {
		return err
	}

	switch r.Op {
	case List:
		return nil
	case QuickPlay, Create, ByCode, ByID, Queue, Enter:
	default:
		return refuse(protocol.Invalid, "the server does not know the request %.32q", r.Op)
	}
	switch {
	case len(r.Versions) > maxVersions:
		return refuse(protocol.Invalid, "the client has over %d packages", maxVersions)
	case len(r.Ticket) < minSecret:
		return refuse(protocol.Invalid, "the ticket must have at least %d random characters", minSecret)
	case r.PartySize > 1 && len(r.Party) < minSecret:
		return refuse(protocol.Invalid, "a party's secret must have at least %d random characters", minSecret)
	case r.PartySize < 0 || r.PartySize == 0 && r.Party != "":
		return refuse(protocol.Invalid, "a party must have at least one member")
	default:
		return CheckRating(r.Rating)
	}
}

func (r *Request) checkSizes() error {
	longestWord := max(len(r.Ticket), len(r.Party), len(r.Code), len(r.Room), len(r.Proof), len(r.After))
	switch {
	case len(r.Player) > limits.MaxName || len(r.Name) > limits.MaxName || len(r.Kind) > limits.MaxName:
		return refuse(protocol.Invalid, "a name may have at most %d bytes", limits.MaxName)
	case len(r.Credential) > maxCredential:
		return refuse(protocol.Invalid, "a credential may have at most %d bytes", maxCredential)
	case longestWord > maxWord:
		return refuse(protocol.Invalid, "a code, an ID or a secret may have at most %d bytes", maxWord)
	case r.Limit < 0 || r.Limit > MaxPage:
		return refuse(protocol.Invalid, "a page may have at most %d rooms", MaxPage)
	default:
		return nil
	}
}

// CheckRating returns a [*protocol.Refusal] if a rating is too large, or is not a number.
func CheckRating(rating float64) error {
	if math.Abs(rating) <= maxRating {
		return nil
	}
	return refuse(protocol.Invalid, "a rating must be a number from %g to %g", -maxRating, maxRating)
}

// CleanMetadata returns a copy of a room's metadata with no control characters. It returns a [*protocol.Refusal] if the
// metadata is over a limit.
func CleanMetadata(metadata map[string]string) (map[string]string, error) {
	if len(metadata) == 0 {
		return nil, nil
	}
	cleaned := make(map[string]string, len(metadata))
	size := 0
	for key, value := range metadata {
		key = message.Printable(key)
		value = message.Printable(value)
		cleaned[key] = value
		size += len(key) + len(value)
	}
	switch {
	case len(metadata) > maxMetadataEntries || size > maxMetadataBytes:
		const format = "a room's metadata may have at most %d entries, with %d bytes in all"
		return nil, refuse(protocol.Invalid, format, maxMetadataEntries, maxMetadataBytes)
	case len(cleaned) < len(metadata):
		return nil, refuse(protocol.Invalid, "two keys of the metadata differ only in control characters")
	default:
		return cleaned, nil
	}
}

// ParseReply reads a reply. Any error is a [*protocol.Refusal].
func ParseReply(data []byte) (Reply, error) {
	var r Reply
	if err := json.Unmarshal(data, &r); err != nil {
		return r, refuse(protocol.Malformed, "the server's reply is not about rooms")
	}
	r.Others = r.Others[:min(len(r.Others), MaxOthers)]
	if r.Entered != nil {
		r.Entered.makePrintable()
	}
	if r.Page != nil {
		for i := range r.Page.Rooms {
			r.Page.Rooms[i].makePrintable()
		}
	}
	return r, nil
}

// makePrintable keeps a server from sending text that would forge a line of a log, or drive a terminal.
func (i *Info) makePrintable() {
	i.ID = message.Printable(i.ID)
	i.Kind = message.Printable(i.Kind)
	i.Name = message.Printable(i.Name)
	i.Code = message.Printable(i.Code)
	i.Metadata, _ = CleanMetadata(i.Metadata) // Metadata that no honest server would send is dropped.
}

// movedPrefix starts the reason of a goodbye that sends a client to its room's new server.
const movedPrefix = "the room has moved to another server "

// MovedReason returns the reason for the goodbye of a room that has moved.
func MovedReason(to Location) string {
	text, _ := json.Marshal(to) // Strings always marshal.
	return movedPrefix + string(text)
}

// ParseMovedReason reads what [MovedReason] returned.
func ParseMovedReason(reason string) (to Location, ok bool) {
	start := strings.IndexByte(reason, '{')
	if start < 0 || json.Unmarshal([]byte(reason[start:]), &to) != nil {
		return Location{}, false
	}
	return to, to.Address != ""
}

func refuse(code protocol.Code, format string, args ...any) error {
	return &protocol.Refusal{Code: code, Reason: fmt.Sprintf(format, args...)}
}
