package room

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/netgen-go/netgen/runtime/room/internal/playerdata"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

var (
	// ErrNoIdentity is the result of saving the data of a player who has no identity to store it under. That is a
	// player whom Auth gave no name, or without an Auth, a player who sent no credential.
	ErrNoIdentity = errors.New("the player has no identity, so their data is not kept")
	// ErrDataTaken is the result of a save after the player has joined another room, which now has their data.
	ErrDataTaken = playerdata.ErrTaken
)

// PlayerData is the type of [Config.Data]. Only [*Data] implements it.
type PlayerData interface {
	// decode returns a player's value, given what the store holds for them, which is nil for a new player.
	decode(name string, stored []byte) (playerValue, error)
	// hasRating reports whether ratings come from the players' data.
	hasRating() bool
}

// playerValue is one player's data.
type playerValue interface {
	encode() ([]byte, error)
	rating(kind string) float64
}

// Data says that a game keeps a T for each player, as JSON. The server loads a player's T before the player enters a
// room, and saves it when they leave. Only one room at a time has it: a player who joins a second room is first taken
// out of the other one.
//
// Put one Data in [Config.Data], and call its methods from the rooms' callbacks. The zero Data is ready to use.
type Data[T any] struct {
	// New returns the data of a player who has none yet. The default is the zero T. Any goroutine may call it.
	New func(name string) T
	// Rating returns a player's rating for the queue of a kind of room, in place of the rating that the client claims.
	// Any goroutine may call it.
	Rating func(data *T, kind string) float64
}

// Of returns a player's data, which the room may change. It returns nil unless the player is in the session's room,
// which they are from the start of their OnJoin until the end of their OnLeave.
func (d *Data[T]) Of(s *session.Session, player world.Peer) *T {
	if taken := seatOf(s, player); taken != nil {
		if value, ok := taken.data.(*typedValue[T]); ok {
			return &value.value
		}
	}
	return nil
}

// Save stores a player's data as it is now, without holding up the tick. The result is nil once the data is durable. If
// the store fails, the result is that error, and the server still goes on trying.
func (d *Data[T]) Save(s *session.Session, player world.Peer) *world.Pending[struct{}] {
	var written <-chan error
	err := fmt.Errorf("save the data of peer %d: %w", player, world.ErrUnknownPeer)
	if d.Of(s, player) != nil {
		written, err = seatOf(s, player).save()
	}
	return world.Go(s.World(), func(ctx context.Context) (struct{}, error) {
		if err != nil {
			return struct{}{}, err
		}
		select {
		case err := <-written:
			return struct{}{}, err
		case <-ctx.Done():
			return struct{}{}, ctx.Err()
		}
	})
}

func seatOf(s *session.Session, player world.Peer) *seat {
	if r := Of(s); r != nil {
		return r.host.players[player]
	}
	return nil
}

func (d *Data[T]) hasRating() bool { return d.Rating != nil }

func (d *Data[T]) decode(name string, stored []byte) (playerValue, error) {
	v := &typedValue[T]{data: d}
	if stored == nil {
		if d.New != nil {
			v.value = d.New(name)
		}
		return v, nil
	}
	if err := json.Unmarshal(stored, &v.value); err != nil {
		return nil, err
	}

	known, err := json.Marshal(&v.value)
	v.unknown = fieldsOf(stored)
	deleteFields(v.unknown, fieldsOf(known))
	return v, err
}

// typedValue implements [playerValue].
type typedValue[T any] struct {
	data  *Data[T]
	value T
	// unknown holds the stored fields that T does not have. A later build may have added them, and during a deploy a
	// player can go from such a build back to this one.
	unknown map[string]json.RawMessage
}

func (v *typedValue[T]) rating(kind string) float64 { return v.data.Rating(&v.value, kind) }

func (v *typedValue[T]) encode() ([]byte, error) {
	encoded, err := json.Marshal(&v.value)
	if err == nil && len(v.unknown) > 0 {
		merged := maps.Clone(v.unknown)
		current := fieldsOf(encoded)
		deleteFields(merged, current)
		maps.Copy(merged, current)
		encoded, err = json.Marshal(merged)
	}
	if len(encoded) > playerdata.MaxBytes {
		return nil, fmt.Errorf("the data has %d bytes of JSON; the limit is %d", len(encoded), playerdata.MaxBytes)
	}
	return encoded, err
}

// deleteFields deletes the fields that another object has too. Like package json, it ignores the case of their names.
func deleteFields(fields, other map[string]json.RawMessage) {
	names := map[string]bool{}
	for name := range other {
		names[strings.ToLower(name)] = true
	}
	maps.DeleteFunc(fields, func(name string, _ json.RawMessage) bool { return names[strings.ToLower(name)] })
}

// fieldsOf returns the fields of a JSON object, or nil for any other value.
func fieldsOf(encoded []byte) (fields map[string]json.RawMessage) {
	_ = json.Unmarshal(encoded, &fields) // A value that is no object has no fields to keep.
	return fields
}
