// Package playerdata keeps each player's data in a store, and lets one seat at a time write it.
//
// A seat first claims the player's record, by writing its own name into the record. Every later write replaces the
// revision that the seat last saw, so a seat that has lost its claim cannot overwrite the work of the next seat.
package playerdata

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/netgen-go/netgen/runtime/session/ledger"
)

const (
	// format is the version of a record's layout.
	format = 1
	// MaxBytes is the most bytes of JSON in one player's data.
	MaxBytes = 512 << 10
	// File is the name of the file in which a server that stands alone keeps the records.
	File = "players.db"
)

// record is what the store holds for one player, as JSON.
type record struct {
	Format int `json:"format"`
	// Holder is zero unless the player has a seat, or had one on a server that crashed.
	Holder Holder `json:"holder,omitzero"`
	// Serial counts the holder's saves. A room that moves is briefly on two servers, and the serial keeps a late write
	// by the old server from replacing a newer one.
	Serial uint64 `json:"serial,omitzero"`
	// Data is the game's value. It is missing until the first save.
	Data json.RawMessage `json:"data,omitempty"`
}

// Holder names the seat that may write a record.
type Holder struct {
	// Claim is a random name that the seat keeps when its room moves.
	Claim string `json:"claim"`
	// Room is the ID of the seat's room.
	Room string `json:"room"`
	// Process is the ID of the server that last wrote the record.
	Process string `json:"process"`
}

// load reads a player's record. A player who has none gets the zero record, with revision 0.
func load(ctx context.Context, store ledger.Mutable, key string) (r record, revision uint64, err error) {
	value, revision, err := store.Load(ctx, key)
	if err != nil || revision == 0 {
		return r, 0, err
	}
	if err := json.Unmarshal(value, &r); err != nil {
		return r, 0, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	if r.Format != format {
		return r, 0, fmt.Errorf("%w: it has format %d, and this build knows format %d", ErrUnreadable, r.Format, format)
	}
	return r, revision, nil
}

func (r record) replace(ctx context.Context, store ledger.Mutable, key string, after uint64) (uint64, error) {
	r.Format = format
	value, err := json.Marshal(r)
	if err != nil {
		return 0, err
	}
	return store.Replace(ctx, key, value, after)
}

// Peek returns a player's data without claiming it. The result is nil if the player has none.
func Peek(ctx context.Context, store ledger.Mutable, key string) ([]byte, error) {
	r, _, err := load(ctx, store, key)
	return r.Data, err
}
