//go:build js

package main

import (
	"context"
	"encoding/json"

	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/session"
)

// pageSize is the most rooms that the lobby shows at once.
const pageSize = 6

// wish is the page's description of the room that the player wants.
type wish struct {
	// Address is the address of any server of the game.
	Address string
	// Player is the player's name.
	Player string
	// Device is the random ID under which the server keeps the player's total.
	Device string
	// How is "quick", "queue", "create", "code", "id" or "rejoin".
	How string
	// Kind is the kind of room, for the first three ways.
	Kind string
	// Settings describes a room to create.
	Settings room.Settings
	// Key is the room's code, the room's ID or the player's seat, for the last three ways.
	Key string
}

// request returns the request for a wish. It is the zero Request, which [room.Join] refuses, if How is unknown.
func (w wish) request() room.Request {
	switch w.How {
	case "quick":
		return room.QuickPlay(w.Kind, nil)
	case "queue":
		return room.Queue(w.Kind, room.Entry{})
	case "create":
		return room.Create(w.Kind, w.Settings)
	case "code":
		return room.ByCode(w.Key)
	case "id":
		return room.ByID(w.Key)
	case "rejoin":
		return room.Rejoin(w.Key)
	default:
		return room.Request{}
	}
}

// listing is one page of the lobby's list.
type listing struct {
	Rooms []room.Info
	// Next asks for the next page. It is empty on the last page.
	Next string
	// Problem says why there is no list.
	Problem string
}

// list fetches the page of rooms that the lobby has asked for in JSON. It waits for the server.
func list(text string) listing {
	var asked struct{ Address, Kind, After string }
	if err := json.Unmarshal([]byte(text), &asked); err != nil {
		return listing{Problem: explain(err)}
	}
	query := room.Query{Kind: asked.Kind, After: asked.After, Limit: pageSize}
	page, err := room.List(context.Background(), asked.Address, query, session.Options{})
	return listing{Rooms: page.Rooms, Next: page.Next, Problem: explain(err)}
}
