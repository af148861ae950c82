package room

import (
	"crypto/rand"
	"strings"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
)

// Request says which room a player wants. Pass it to [Join]. It may be used any number of times.
type Request struct {
	asked exchange.Request
	// saved is the text that was given to [Rejoin]. It is used only if asked is a request to enter.
	saved string
}

// QuickPlay asks for a seat in any public room of a kind whose metadata has every entry of filters, which may be nil.
// If no such room has a free seat, a room is created with the filters as its metadata.
func QuickPlay(kind string, filters map[string]string) Request {
	return Request{asked: exchange.Request{Op: exchange.QuickPlay, Kind: kind, Metadata: filters}}
}

// Settings describes a room to create. Every field is optional.
type Settings struct {
	// Name is shown in lists, and is the name in the room's roster. It has at most 64 bytes.
	Name string
	// Metadata is shown in lists, and is what filters match. It has at most 32 entries and 1,024 bytes.
	Metadata map[string]string
	// Private keeps the room out of lists and quick play, so that only its code finds it.
	Private bool
}

// Create asks for a new room of a kind, and a seat in it.
func Create(kind string, settings Settings) Request {
	return Request{asked: exchange.Request{
		Op:       exchange.Create,
		Kind:     kind,
		Name:     settings.Name,
		Metadata: settings.Metadata,
		Private:  settings.Private,
	}}
}

// ByCode asks for a seat in the room that has a code. Letter case, spaces and punctuation in the code do not matter.
func ByCode(code string) Request {
	return Request{asked: exchange.Request{Op: exchange.ByCode, Code: code}}
}

// ByID asks for a seat in a public room, such as one that the player has picked from a [List].
func ByID(id string) Request { return Request{asked: exchange.Request{Op: exchange.ByID, Room: id}} }

// Entry describes a player who waits in the queue. Every field is optional.
type Entry struct {
	// Filters must be equal for all the players of a match, and become the metadata of its room.
	Filters map[string]string
	// Rating is the player's skill. A server whose [Data] has a Rating function ignores it.
	Rating float64
	// Party is the same for players who must be in one match. The party waits until all its members are in the queue.
	Party Party
}

// Party names a group of players who queue together. One member makes it with [NewParty], and passes it to the others.
// The zero Party is a player alone.
type Party struct {
	// Secret is random, because anyone who knows it can take a place in the party.
	Secret string
	// Size is the number of members.
	Size int
}

// NewParty returns a party of a number of players.
func NewParty(size int) Party { return Party{Secret: rand.Text(), Size: size} }

// Queue asks to wait for a match of a kind, against players who have a similar rating.
func Queue(kind string, entry Entry) Request {
	return Request{asked: exchange.Request{
		Op:        exchange.Queue,
		Kind:      kind,
		Metadata:  entry.Filters,
		Rating:    entry.Rating,
		Party:     entry.Party.Secret,
		PartySize: entry.Party.Size,
	}}
}

// Rejoin asks for a seat that the player had before the game restarted. The argument is from [Client.Seat].
func Rejoin(seat string) Request {
	return Request{asked: exchange.Request{Op: exchange.Enter}, saved: seat}
}

// savedSeatPrefix starts the text of a saved seat, and names the version of its format.
const savedSeatPrefix = "netgen-seat1"

// savedSeat is what a player needs in order to return to their seat.
type savedSeat struct {
	room   string
	ticket string
	// secret is the secret of the player's session.
	secret string
	// address is where the room last was.
	address string
}

func (s savedSeat) String() string {
	return strings.Join([]string{savedSeatPrefix, s.room, s.ticket, s.secret, s.address}, " ")
}

func parseSavedSeat(text string) (savedSeat, error) {
	const wordsBeforeAddress = 4
	words := strings.Fields(strings.TrimPrefix(text, "\ufeff"))
	if len(words) <= wordsBeforeAddress || words[0] != savedSeatPrefix {
		return savedSeat{}, refuse(protocol.Invalid, "this is not a seat that a client saved")
	}
	address := strings.Join(words[wordsBeforeAddress:], " ")
	return savedSeat{room: words[1], ticket: words[2], secret: words[3], address: address}, nil
}
